"""This module writes the scenarios: their summary on page one, and their workings in the body."""

from citedesk.evidence.bases import BOOK, Basis, Grown
from citedesk.evidence.scenarios import SCENARIO_TITLES, agrees_with, basis_of_scenario
from citedesk.i18n import Phrase
from citedesk.present.note.history import has_gap, past_growth
from citedesk.present.note.outlook import Outlook
from citedesk.present.note.past_scenarios import MULTIPLE_NOW, enter_margin_now
from citedesk.present.note.situation import statements_predate_a_fall
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Block, Heading, NamedGap, Paragraph, Section, Table

_MARGIN = Phrase("Net margin")
_VALUE, _UPSIDE = Phrase("Value a share"), Phrase("Against the close")
_BUYBACK = 1.0
"""A share count that fell by more than this many percent in a year is worth a word."""


def summary_section(note: NoteWriter, outlook: Outlook) -> Section:
    """Return the three cases in brief, or a named gap. A fund or a coin has neither."""
    blocks: list[Block] = []
    if outlook.scenarios:
        titles = _assumptions(note, outlook) | {"value": _VALUE, "upside": _UPSIDE}
        rows = [
            note.row(
                SCENARIO_TITLES[scenario.name],
                *(note.cell(f"{scenario.name}_{part}") for part in titles),
                strong=scenario.name == "base",
            )
            for scenario in outlook.scenarios
        ]
        columns = [note.words(title) for title in (Phrase("Case"), *titles.values())]
        blocks = [Table(id="scenario_summary", title="", columns=columns, rows=rows)]
        if outlook.ranges:
            blocks += _about_mechanical_cases(note, outlook)
        else:
            whose = Phrase("The fund manager, a model, made the assumptions. Code worked out the values.")
            blocks.append(Paragraph(text=note.text(whose), style="small"))
    elif not has_gap(note, "not_a_company"):
        blocks = [_why_there_are_none(note)]
    title = note.words(Phrase("Value in twelve months"))
    return Section(id="scenario_summary", title=title, blocks=blocks, place="page_one")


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


def _about_mechanical_cases(note: NoteWriter, outlook: Outlook) -> list[Block]:
    sentences = [
        Phrase("These cases are mechanical: code made them from the company's own past, and no news enters.")
    ]
    if statements_predate_a_fall(note):
        sentences.append(
            Phrase(
                "The figures behind them date from before the fall, so even the bear case may be too kind."
            )
        )
    if not agrees_with(outlook.action, note.value("base_upside")):
        sentences.append(Phrase("The base case does not bear out the call, which was not derived from it."))
    if note.value("bear_upside") > 0:
        sentences.append(Phrase("Even the bear case is above the close, so this range understates the risk."))
    elif note.value("bull_upside") < 0:
        sentences.append(
            Phrase("Even the bull case is below the close: the price counts on a better future.")
        )
    blocks: list[Block] = [Paragraph(text=note.text(*sentences), style="plain" if sentences[1:] else "small")]
    if manager := note.said_by("manager"):
        if "scenarios" in manager.withdrawn:
            missing = Phrase(
                "The fund manager's scenarios did not pass the checks, so code's stand in for them."
            )
        else:
            missing = Phrase("The fund manager gave no scenarios, so code's stand in for them.")
        blocks.append(note.gap(missing))
    return blocks


def _why_there_are_none(note: NoteWriter) -> NamedGap:
    command = "citedesk import FILE"
    if has_gap(note, "no_statements"):
        return note.gap(
            Phrase("There are no scenarios, as no financial statements were known. Import them."), command
        )
    if (
        note.has("revenue", "market_cap")
        and note.value("revenue") > 0
        and "revenue_ttm" not in note.evidence.facts
    ):
        missing = Phrase(
            "There are no scenarios, as they need twelve months of revenue and a recent quarter is missing. Import it."
        )
        return note.gap(missing, command)
    return note.gap(
        Phrase(
            "There are no scenarios, as they need revenue and a market value. The later pages say what was missing."
        )
    )


def _method(note: NoteWriter, outlook: Outlook) -> list[str]:
    basis = _basis(note, outlook)
    sentences: list[str] = [
        basis.method,
        Phrase("The share count is held as it is, and dividends are not counted."),
    ]
    if basis is BOOK and note.has("share_count_change") and note.value("share_count_change") < -_BUYBACK:
        sentences.append(Phrase("The count has been falling, and fewer shares would raise every value."))
    if any(flag.code == "dilution" for flag in note.evidence.flags):
        sentences.append(Phrase("The count has been rising, and more new shares would lower every value."))
    return sentences


def _workings(note: NoteWriter, outlook: Outlook) -> Table:
    """Set each step of the three cases beside the figure that it starts from."""
    basis, notes = _basis(note, outlook), []
    grown, growth_today = basis.grown, _growth_today(note, basis.grown)
    steps = [("growth", grown.growth_title, growth_today), (grown.row, grown.title, grown.fact)]
    if basis.has_margin:
        usual = "_usual" if note.has("net_income_ttm_usual", "pe_ratio_usual") else ""
        multiple = MULTIPLE_NOW if note.has(MULTIPLE_NOW) else f"pe_ratio{usual}"
        steps += [
            ("margin", _MARGIN, enter_margin_now(note)),
            ("net_income", Phrase("12-month net income"), f"net_income_ttm{usual}"),
            ("multiple", basis.multiple_title, multiple),
        ]
        if multiple == MULTIPLE_NOW:
            notes.append(Phrase("Today's multiple is of the profit that the base case's margin would leave."))
        if usual:
            notes.append(Phrase("Today's margin, profit and multiple are without the flagged one-offs."))
    else:
        steps.append(("multiple", basis.multiple_title, basis.ratio))
    steps += [
        ("market_value", Phrase("Market value"), "market_cap"),
        ("value", _VALUE, "close"),
        ("upside", _UPSIDE, ""),
    ]
    if growth_today:
        notes.insert(0, Phrase("Today's growth is that of the latest period, year on year."))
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


def _growth_today(note: NoteWriter, grown: Grown) -> str:
    """Return the id of the latest period's growth, or nothing if it is not known."""
    if note.has(fact := f"{grown.row}_growth"):
        return fact
    rates = past_growth(note, grown, "y") | past_growth(note, grown, "q")
    latest = note.evidence.facts[grown.fact].period_end
    return next((key for key, day in rates.items() if day == latest), "")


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
