"""This module writes a thesis from the evidence, where no model has: the business, the stock, and the rule."""

import re

from citedesk.evidence.price_path import move_ids
from citedesk.i18n import Phrase
from citedesk.present.note.history import days_of, has_gap, one_offs_between, past_figures, prices_are_doubted
from citedesk.present.note.margin_change import direction_of, margin_change, margin_in_words
from citedesk.present.note.price_returns import before_the_first_shock
from citedesk.present.note.sections.rule import is_price_signal, rule_in_words
from citedesk.present.note.sections.statement_periods import Accounts
from citedesk.present.note.situation import (
    is_loss_making,
    largest_moves,
    margin_is_distorted,
    revenue_direction,
    sharp_move,
    shocks,
    statements_predate_a_fall,
)
from citedesk.present.note.writing import NoteWriter
from citedesk.records.events import CompanyEvent
from citedesk.records.note import Block
from citedesk.signals.periods import span_of
from citedesk.signals.stated_moves import contradicts

_LONGEST_HEADLINE, _MOST_SHOCKS = 120, 3
_CHANGE_OF_PACE = 2.0
"""Growth is said to quicken or slow if it changed by this many points in a quarter."""


def thesis_of_code(note: NoteWriter) -> list[Block]:
    """Return up to three paragraphs. The stock comes before the business if it has moved sharply."""
    business = [*_growth(note), *_margin(note), *_valuation(note), *_balance_sheet(note)]
    stock = [_return(note), *_events(note)]
    if statements_predate_a_fall(note):
        warning = Phrase(
            "The latest statements predate the fall, so they may no longer describe the business."
        )
        business.insert(0, warning)
    if (
        not business
        and has_gap(note, "no_statements")
        and not has_gap(note, "not_a_company")
        and not is_price_signal(note)
    ):
        stock.append(Phrase("No financial statements were known, so nothing here speaks for the business."))
    stock_first = sharp_move(note) != "flat" or before_the_first_shock(note) is not None
    paragraphs = [*([stock, business] if stock_first else [business, stock]), rule_in_words(note)]
    return [note.paragraph(*sentences) for sentences in paragraphs if any(sentences)]


def _growth(note: NoteWriter) -> list[str]:
    direction = revenue_direction(note)
    if direction is None:
        return []
    start, end = days_of(note.evidence.facts["revenue_growth"].period)
    if span_of(start, end) == "year":
        period = Phrase("the year to {day}", day=note.day(end))
    else:
        period = Phrase("the quarter to {day}", day=note.day(end))
    change = note.show("revenue_growth", unsigned=True)
    if direction == "flat":
        return [Phrase("In {period}, revenue was level with a year before.", period=period)]
    if direction == "down":
        return [Phrase("In {period}, revenue fell {change} on a year before.", period=period, change=change)]
    quarters = past_figures(note, "revenue_growth", "q")[-2:]
    in_a_row = len(quarters) == 2 and 0 < (start - days_of(quarters[0].period)[1]).days <= 7
    pace = direction_of(quarters[1].value - quarters[0].value, _CHANGE_OF_PACE) if in_a_row else "flat"
    if pace == "flat":
        return [Phrase("In {period}, revenue grew {change} on a year before.", period=period, change=change)]
    values = {"period": period, "change": change, "before": note.show(quarters[0].id)}
    if pace == "up":
        return [
            Phrase(
                "In {period}, revenue grew {change} on a year before, up from {before} the quarter before.",
                **values,
            )
        ]
    return [
        Phrase(
            "In {period}, revenue grew {change} on a year before, down from {before} the quarter before.",
            **values,
        )
    ]


def _margin(note: NoteWriter) -> list[str]:
    margin = margin_change(note)
    if margin is None:
        return []
    sentence = margin_in_words(note, margin)
    if margin_is_distorted(note, margin):
        return [sentence, Phrase("An unusual period distorts that comparison.")]
    accounts = Accounts.of(note)
    if accounts and accounts.is_lender and (rate := accounts.latest.at("return_on_equity")):
        return [sentence, Phrase("It earned a return on equity of {rate} a year.", rate=note.show(rate))]
    return [sentence]


def _valuation(note: NoteWriter) -> list[str]:
    if note.has("pe_ratio", "pe_ratio_usual"):
        values = {"usual": note.show("pe_ratio_usual"), "reported": note.show("pe_ratio")}
        return [
            Phrase(
                "The shares trade at {usual} earnings without one-offs, or {reported} as reported.", **values
            )
        ]
    if note.has("pe_ratio", "net_income_ttm_usual"):
        return [
            Phrase("Without one-offs it would have made no profit over twelve months, so its P/E misleads.")
        ]
    if note.has("pe_ratio"):
        sentences: list[str] = [
            Phrase("The shares trade at {multiple} earnings.", multiple=note.show("pe_ratio"))
        ]
        if one_offs_between(note, *days_of(note.evidence.facts["net_income_ttm"].period)):
            sentences.append(Phrase("Those earnings include an unusual period, which may not recur."))
        return sentences
    if is_loss_making(note):
        loss = note.show("net_income_ttm", unsigned=True)
        if note.has("ps_ratio"):
            values = {"loss": loss, "multiple": note.show("ps_ratio")}
            return [
                Phrase(
                    "It lost {loss} over twelve months, and the shares trade at {multiple} sales.", **values
                )
            ]
        return [Phrase("It lost {loss} over twelve months.", loss=loss)]
    if note.has("pb_ratio"):
        return [Phrase("The shares trade at {multiple} book value.", multiple=note.show("pb_ratio"))]
    return []


def _balance_sheet(note: NoteWriter) -> list[str]:
    negative_equity = note.has("equity") and note.value("equity") < 0
    if not note.has("net_debt"):
        return [Phrase("Its equity is negative.")] if negative_equity else []
    amount = note.show("net_debt", unsigned=True)
    if note.value("net_debt") <= 0:
        return [Phrase("Its cash exceeds its debt by {amount}.", amount=amount)]
    if negative_equity:
        return [Phrase("Its debt exceeds its cash by {amount}, and its equity is negative.", amount=amount)]
    covers = [key for key in ("free_cash_flow_ttm", "long_term_investments") if note.has(key)]
    if any(note.value("net_debt") < note.value(key) for key in covers):
        return []  # so little debt is no part of the case
    return [Phrase("Its debt exceeds its cash by {amount}.", amount=amount)]


def _return(note: NoteWriter) -> str:
    if eve := before_the_first_shock(note):  # twenty sessions could start in the middle of the fall
        before = note.show(note.ledger.close_on(eve))
        return Phrase(
            "The price was {close} on {day}, before the first shock.", close=before, day=note.day(eve)
        )
    if not note.has("return_20d") or prices_are_doubted(note):
        return ""
    if is_price_signal(note) and sharp_move(note) != "flat":
        return ""  # the headline has said it, and there is no market to add
    move, fell = note.show("return_20d", unsigned=True), note.value("return_20d") < 0
    # A benchmark's own note has no other market to be set against.
    if (
        not note.has("market_return_20d")
        or note.evidence.facts["market_return_20d"].source == note.evidence.ticker
    ):
        if fell:
            return Phrase("The price has fallen {move} in 20 sessions.", move=move)
        return Phrase("The price has risen {move} in 20 sessions.", move=move)
    values = {"move": move, "market": note.show("market_return_20d")}
    if fell:
        return Phrase(
            "The price has fallen {move} in 20 sessions, while the market returned {market}.", **values
        )
    return Phrase("The price has risen {move} in 20 sessions, while the market returned {market}.", **values)


def _events(note: NoteWriter) -> list[str]:
    """Tell of the shocks in the order in which they came, or else of the one largest move that came with news."""
    if falls := sorted(shocks(note)[:_MOST_SHOCKS], key=lambda event: event.known_at):
        return [_move_on(note, event) for event in falls]
    return [_move_on(note, event) for event in largest_moves(note)[:1]]


def _move_on(note: NoteWriter, event: CompanyEvent) -> str:
    """Tell of an event's move, with its headline unless that says nothing more or reports another move."""
    values, fell = _told(note, event), (event.stock_return or 0) < 0
    headline = values.pop("headline")
    if event.kind == "results" and not event.stories:
        return _on_results(values, fell=fell)
    if contradicts(event.headline, event.stock_return):
        if fell:
            return Phrase("It fell {move} on {day}{source}.", **values)
        return Phrase("It rose {move} on {day}{source}.", **values)
    if fell:
        return Phrase(
            "It fell {move} on {day}, with the news “{headline}”{source}.", headline=headline, **values
        )
    return Phrase("It rose {move} on {day}, with the news “{headline}”{source}.", headline=headline, **values)


def _on_results(values: dict[str, str], *, fell: bool) -> str:
    if fell:
        return Phrase("It fell {move} on {day}, as its results were filed{source}.", **values)
    return Phrase("It rose {move} on {day}, as its results were filed{source}.", **values)


def _told(note: NoteWriter, event: CompanyEvent) -> dict[str, str]:
    """Return an event's day, move, headline and citation."""
    assert event.session is not None
    move, _ = move_ids(event.session)
    return {
        "day": note.day(event.session),
        "move": note.show(move, unsigned=True),
        "headline": note.verbatim(_without_byline(event.headline, note.evidence.ticker), _LONGEST_HEADLINE),
        "source": note.cite(event.ref),
    }


def _without_byline(headline: str, ticker: str) -> str:
    """Drop the tag after a headline's last dash, if it only names the stock or makes the headline too long."""
    main, _, tag = headline.rpartition(" - ")
    is_spare = ticker in re.findall(r"[\w.]+", tag) or len(headline) > _LONGEST_HEADLINE
    return main if is_spare and len(main) > len(tag) else headline
