"""This section names the few risks that matter most, from the news, the filings, the balance sheet and the price."""

from citedesk.i18n import Phrase
from citedesk.market.symbols import ALWAYS_OPEN
from citedesk.present.note.history import has_gap
from citedesk.present.note.sections.filed_risks import about_the_risk_factors, risks_in_the_filings
from citedesk.present.note.sections.named_risk import NamedRisk
from citedesk.present.note.sections.news_risks import risks_in_the_news
from citedesk.present.note.voices import paragraphs_of
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Block, Bullets, Heading, Section

_FEWEST_RISKS, _MOST_RISKS = 3, 5
_THIN_EQUITY = 0.15
_HEAVY_DEBT = 3.0
"""Net debt of more than this many years' EBITDA is worth a warning."""


def risks(note: NoteWriter) -> Section:
    """Return the section. The price's own risk is listed only where few others are known."""
    named = sorted([*risks_in_the_news(note), *risks_in_the_filings(note)], key=lambda risk: -risk.weight)
    balance_sheet = _balance_sheet_risk(note) or _leverage(note)
    lines = [_line(note, risk) for risk in named[: _MOST_RISKS - bool(balance_sheet)]]
    if balance_sheet:
        lines.append([note.strong(Phrase("The balance sheet.")), *balance_sheet])
    if len(lines) < _FEWEST_RISKS and (volatility := _price_risk(note)):
        lines.append(volatility)
    blocks: list[Block] = [Bullets(items=[note.text(*line) for line in lines])] if lines else []
    blocks += about_the_risk_factors(note)
    voices = ("risk_conservative", "risk_neutral", "risk_aggressive")
    if team := [block for role in voices for block in paragraphs_of(note, role)]:
        blocks += [Heading(text=note.words(Phrase("How the risk team weighs them"))), *team]
    return Section(id="risks", title=note.words(Phrase("Risks")), blocks=blocks)


def _line(note: NoteWriter, risk: NamedRisk) -> list[str]:
    sentence = note.words(risk.sentence)
    stop = "" if sentence.endswith(("”", "»")) else "."
    return [note.strong(risk.name), sentence + note.cite(risk.source) + stop]


def _price_risk(note: NoteWriter) -> list[str]:
    """Give the volatility. The section on the price gives the largest fall."""
    if not note.has("volatility_20d"):
        return []
    sessions = 365 if note.evidence.exchange == ALWAYS_OPEN else 252
    label = Phrase("20-session volatility, for one day")
    daily = note.ledger.calculate("daily_volatility", label, f"volatility_20d / sqrt({sessions})", "%")
    sentence = Phrase(
        "Volatility over the last 20 sessions was {yearly} a year, or about {daily} a day.",
        yearly=note.show("volatility_20d"),
        daily=note.show(daily),
    )
    return [note.strong(Phrase("The price.")), sentence]


def _leverage(note: NoteWriter) -> list[str]:
    """Say how thin a lender's equity is, since it has none of the measures of debt."""
    facts = note.evidence.facts
    if not (has_gap(note, "bank_or_insurer", "bank_shaped") and note.has("assets", "equity")):
        return []
    if (
        facts["assets"].period != facts["equity"].period
        or not 0 < facts["equity"].value < _THIN_EQUITY * facts["assets"].value
    ):
        return []
    share = note.ledger.calculate(
        "equity_share_of_assets", Phrase("Equity to assets"), "100 * equity / assets", "%"
    )
    return [
        Phrase(
            "Equity is {share} of assets, so a small loss on them is a large one to shareholders.",
            share=note.show(share),
        )
    ]


def _balance_sheet_risk(note: NoteWriter) -> list[str]:
    """Return sentences only where the balance sheet is a risk. A lender has none of the measures of debt."""
    sentences = []
    if note.has("equity") and note.value("equity") < 0:
        shortfall = note.show("equity", unsigned=True)
        sentences.append(Phrase("Shareholders' equity is negative, by {amount}.", amount=shortfall))
    if note.has("free_cash_flow_ttm", "cash") and note.value("free_cash_flow_ttm") < 0:
        sentences.append(
            Phrase(
                "Operations and investment used {burn} of cash in twelve months, and {cash} is left.",
                burn=note.show("free_cash_flow_ttm", unsigned=True),
                cash=note.show("cash"),
            )
        )
    if note.has("net_debt", "ebitda_ttm") and note.value("net_debt") > 0:
        sentences += _debt(note)
    return list(sentences)


def _debt(note: NoteWriter) -> list[Phrase]:
    debt, earnings = note.evidence.facts["net_debt"], note.evidence.facts["ebitda_ttm"]
    if earnings.value <= 0:
        unserved = Phrase(
            "Debt exceeds cash by {debt}, and there was no operating profit to serve it, even before depreciation.",
            debt=note.show(debt.id),
        )
        return [unserved]
    if debt.unit != earnings.unit or debt.value / earnings.value <= _HEAVY_DEBT:
        return []
    times = note.ledger.calculate(
        "net_debt_to_ebitda", Phrase("Net debt to 12-month EBITDA"), "net_debt / ebitda_ttm", "x"
    )
    heavy = Phrase(
        "Debt exceeds cash by {debt}, which is {times} a year's operating profit before depreciation.",
        debt=note.show(debt.id),
        times=note.show(times),
    )
    return [heavy]
