"""This module writes the scenarios: their summary on page one, and their workings in the body."""

import math

from citedesk.evidence.bases import BOOK, Basis
from citedesk.evidence.scenarios import SCENARIO_TITLES, a_share, agrees_with, basis_of_scenario
from citedesk.i18n import Phrase
from citedesk.present.note.history import value_of
from citedesk.present.note.outlook import Outlook
from citedesk.present.note.past_scenarios import MULTIPLE_NOW, enter_margin_now, why_the_past_is_no_guide
from citedesk.present.note.scenario_rounding import decimals_for
from citedesk.present.note.sections.reported_eps import on_reported_eps
from citedesk.present.note.sections.todays_growth import todays_growth
from citedesk.present.note.situation import statements_predate_a_fall
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Block, Heading, Paragraph, Section, Table

_MARGIN = Phrase("Net margin")
_VALUE, _UPSIDE = Phrase("Value a share"), Phrase("Against the close")
_SAME_MULTIPLE = 0.015
"""A multiple within this share of today's differs from it only by rounding."""
_MOST_OF_THE_RANGE = 0.6


def summary_section(note: NoteWriter, outlook: Outlook) -> Section:
    """Return today's figures and the three cases in brief, with the way from the close to the base case."""
    blocks: list[Block] = []
    if outlook.scenarios:
        basis = _basis(note, outlook)
        titles = {basis.per_share: basis.per_share_title, "multiple": basis.multiple_title}
        titles |= {"value": _VALUE, "upside": _UPSIDE}
        today = (_enter_per_share_today(note, basis), _enter_multiple_today(note, basis), "close")
        rows = [note.row(Phrase("Today"), *map(note.cell, today), "")]
        rows += [
            note.row(
                SCENARIO_TITLES[scenario.name],
                *(note.cell(f"{scenario.name}_{part}") for part in titles),
                strong=scenario.name == "base",
            )
            for scenario in outlook.scenarios
        ]
        columns = [note.words(title) for title in (Phrase("Case"), *titles.values())]
        sentences = [
            _bridge(note, basis),
            _whose_it_is(note, basis),
            *(_about_mechanical_cases(note, outlook) if outlook.ranges else []),
        ]
        blocks = [
            Table(id="scenario_summary", title="", columns=columns, rows=rows),
            Paragraph(text=note.text(*sentences), style="small"),
        ]
    title = Phrase("Range of values in twelve months") if outlook.ranges else Phrase("Value in twelve months")
    return Section(id="scenario_summary", title=note.words(title), blocks=blocks, place="page_one")


def why_there_are_no_values(note: NoteWriter, outlook: Outlook) -> str:
    """Return a sentence for a company with statements and no scenarios, and nothing for any other."""
    if outlook.scenarios or not note.has("revenue"):
        return ""
    manager = note.said_by("manager")
    if manager and "scenarios" in manager.withdrawn:
        return Phrase("The desk's own scenarios did not pass the checks.")
    if reason := why_the_past_is_no_guide(note):
        return reason
    if note.has("market_cap") and "revenue_ttm" not in note.evidence.facts:
        return Phrase(
            "No value is given: it needs twelve months of revenue, and a recent quarter is missing."
        )
    return Phrase("No value is given: it needs revenue and a market value.")


def workings_section(note: NoteWriter, outlook: Outlook) -> Section:
    """Return each case's arithmetic beside today's figures, and the reasons for its assumptions."""
    blocks: list[Block] = []
    if outlook.scenarios:
        reasons = _reasons_of_code(note, outlook) if outlook.ranges else _reasons_of_manager(note, outlook)
        blocks = [note.paragraph(*_method(note, outlook)), _workings(note, outlook), *reasons]
    return Section(id="scenarios", title=note.words(Phrase("Scenarios")), blocks=blocks)


def _basis(note: NoteWriter, outlook: Outlook) -> Basis:
    return basis_of_scenario(outlook.scenarios[0], note.evidence)


def _assumptions(note: NoteWriter, outlook: Outlook) -> dict[str, Phrase]:
    basis = _basis(note, outlook)
    titles = {"growth": basis.grown.growth_title, "margin": _MARGIN, "multiple": basis.multiple_title}
    return {part: titles[part] for part in basis.assumptions}


def _multiple_today(note: NoteWriter, basis: Basis) -> str:
    """Return the id of the multiple that the cases start from, which for earnings is without the one-offs."""
    candidates = (MULTIPLE_NOW, "pe_ratio_usual") if basis.has_margin else ()
    return next((key for key in candidates if note.has(key)), basis.ratio)


def _enter_multiple_today(note: NoteWriter, basis: Basis) -> str:
    """Return the id of today's multiple for a table. A small one gains decimals, so that its row multiplies out."""
    multiple = _multiple_today(note, basis)
    if (decimals := decimals_for(note.value(multiple))) == 1:
        return multiple
    label = Phrase("{figure}, today", figure=basis.multiple_title)
    return note.ledger.calculate("today_multiple", label, f"round({multiple}, {decimals})", "x")


def _enter_per_share_today(note: NoteWriter, basis: Basis) -> str:
    """Enter the figure a share that today's multiple is of, and return its id."""
    multiple, close = _multiple_today(note, basis), note.evidence.facts["close"]
    amount = {"pe_ratio": "net_income_ttm", "pe_ratio_usual": "net_income_ttm_usual"}.get(multiple)
    formula = a_share(amount or basis.grown.fact, note.evidence)
    if not math.isclose(value_of(note, f"{formula} * {multiple}"), close.value):
        formula = f"close / {multiple}"
    label = Phrase("{figure}, today", figure=basis.per_share_title)
    return note.ledger.calculate(f"today_{basis.per_share}", label, formula, close.unit)


def _bridge(note: NoteWriter, basis: Basis) -> str:
    """Say how much of the way from the close to the base case is the business, and how much the multiple."""
    today = _multiple_today(note, basis)
    if abs(note.value("base_multiple") / note.value(today) - 1) < _SAME_MULTIPLE:
        return Phrase("The base case keeps today's multiple, so its change comes from the business alone.")
    label, unit = Phrase("The base case at today's multiple"), note.evidence.facts["close"].unit
    unchanged = note.ledger.calculate(
        "base_value_at_todays_multiple", label, f"base_{basis.per_share} * {today}", unit
    )
    values = {"unchanged": note.show(unchanged), "value": note.show("base_value")}
    if note.value("base_multiple") < note.value(today):
        return Phrase(
            "At today's multiple the base case would be worth {unchanged}; the lower multiple takes it to {value}.",
            **values,
        )
    return Phrase(
        "At today's multiple the base case would be worth {unchanged}; the higher multiple takes it to {value}.",
        **values,
    )


def _whose_it_is(note: NoteWriter, basis: Basis) -> str:
    """Say so if the figure a share is not all the common holders'."""
    if basis is BOOK:
        return Phrase("Book value includes any preferred stock.")
    reported = on_reported_eps(note) if basis.has_margin else None
    if reported is None or not reported.others_have_a_share:
        return ""
    return Phrase(
        "These earnings seem to include minority or preferred holders' share: on reported EPS, today's P/E is "
        "{multiple}. The values stand if the cases' multiples are on the same basis as today's.",
        multiple=note.show(reported.multiple),
    )


def _about_mechanical_cases(note: NoteWriter, outlook: Outlook) -> list[str]:
    sentences: list[str] = [
        Phrase(
            "The cases are mechanical, from the company's own past. They are no target, and no news enters."
        )
    ]
    of_the_multiple = math.log(value_of(note, "bull_multiple / bear_multiple"))
    if of_the_multiple >= _MOST_OF_THE_RANGE * math.log(value_of(note, "bull_value / bear_value")):
        sentences.append(Phrase("Most of the range is the multiple, and not the business."))
    if statements_predate_a_fall(note):
        sentences.append(
            Phrase(
                "The figures behind them date from before the fall, so even the bear case may be too kind."
            )
        )
    if not agrees_with(outlook.action, note.value("base_upside")):
        sentences.append(Phrase("The base case does not bear out the call, which was not derived from it."))
    if note.value("bull_upside") < 0:
        sentences.append(
            Phrase("Even the bull case is below the close: the price counts on a better future.")
        )
    if manager := note.said_by("manager"):
        if "scenarios" in manager.withdrawn:
            sentences.append(Phrase("The desk's own scenarios did not pass the checks."))
        else:
            sentences.append(Phrase("The desk made no scenarios of its own."))
    return sentences


def _method(note: NoteWriter, outlook: Outlook) -> list[str]:
    basis = _basis(note, outlook)
    if basis is BOOK:
        return [basis.method, Phrase("Dividends received are not counted.")]
    sentences: list[str] = [
        basis.method,
        Phrase("The share count is held as it is, and dividends are not counted."),
    ]
    if any(flag.code == "dilution" for flag in note.evidence.flags):
        sentences.append(Phrase("The count has been rising, and more new shares would lower every value."))
    return sentences


def _workings(note: NoteWriter, outlook: Outlook) -> Table:
    """Set each step of the three cases beside the figure that it starts from."""
    basis, notes = _basis(note, outlook), []
    grown = basis.grown
    growth_today, about_growth = todays_growth(note, grown)
    steps = [("growth", grown.growth_title, growth_today)]
    if basis is not BOOK:  # its growth is that of a share, and says nothing of the total
        steps.append((grown.row, grown.title, grown.fact))
    if basis.has_margin:
        usual = "_usual" if note.has("net_income_ttm_usual", "pe_ratio_usual") else ""
        steps += [
            ("margin", _MARGIN, enter_margin_now(note)),
            ("net_income", Phrase("12-month net income"), f"net_income_ttm{usual}"),
        ]
        if note.has(MULTIPLE_NOW):
            notes.append(Phrase("Today's earnings a share and multiple are at the base case's margin."))
        if usual:
            notes.append(Phrase("Today's margin, profit and multiple are without the flagged one-offs."))
    steps += [
        (basis.per_share, basis.per_share_title, _enter_per_share_today(note, basis)),
        ("multiple", basis.multiple_title, _enter_multiple_today(note, basis)),
        ("value", _VALUE, "close"),
    ]
    if growth_today:
        notes.insert(0, about_growth)
    rows = [
        note.row(
            title,
            note.cell(today) if note.has(today) else "",
            *(note.cell(f"{scenario.name}_{part}") for scenario in outlook.scenarios),
            strong=part == "value",
        )
        for part, title, today in steps
    ]
    columns = ["", Phrase("Today"), *(SCENARIO_TITLES[scenario.name] for scenario in outlook.scenarios)]
    return Table(
        id="scenarios",
        title=note.words(Phrase("From assumptions to a value in twelve months")),
        columns=[note.words(title) for title in columns],
        rows=rows,
        notes=[note.words(sentence) for sentence in notes],
    )


def _reasons_of_code(note: NoteWriter, outlook: Outlook) -> list[Block]:
    items = [
        _titled(note, title, Phrase.joined(" ", outlook.ranges[part].reason))
        for part, title in _assumptions(note, outlook).items()
    ]
    return [Heading(text=note.words(Phrase("Where the assumptions come from"))), note.bullets(items)]


def _reasons_of_manager(note: NoteWriter, outlook: Outlook) -> list[Block]:
    blocks: list[Block] = []
    for scenario in outlook.scenarios:
        items = [
            _titled(note, title, note.point(scenario.reasons[part]))
            for part, title in _assumptions(note, outlook).items()
            if part in scenario.reasons
        ]
        if items:
            blocks += [Heading(text=note.words(SCENARIO_TITLES[scenario.name])), note.bullets(items)]
    return blocks


def _titled(note: NoteWriter, title: str, words: str) -> str:
    return Phrase.joined(": ", [note.strong(title), words])
