"""This section gives the risks: those that the company states, those of its price, and those of its debt."""

from datetime import date

from citedesk.i18n import Phrase
from citedesk.market.symbols import ALWAYS_OPEN
from citedesk.present.note.ledger import CLOSES
from citedesk.present.note.price_returns import last_close_day
from citedesk.present.note.sections.happened import day_of, headline_of
from citedesk.present.note.sections.stated_risks import stated_risks
from citedesk.present.note.voices import paragraphs_of
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Block, Heading, Section

_FEWEST_CLOSES = 20
_NEAR_THE_HIGH = 1.0
_RISKY_EVENTS = ("legal", "regulatory", "incident", "distress")
_NOTABLE_FALL = 4.0
"""A fall is notable if it is this many percentage points beyond any of the market's."""
_HEAVY_DEBT = 3.0
"""Net debt of more than this many years' EBITDA is worth a warning."""
_ADVICE = {
    "proceed": Phrase("go ahead with the trade"),
    "reduce": Phrase("take a smaller position"),
    "reject": Phrase("do not make the trade"),
}


def risks(note: NoteWriter) -> Section:
    """Return the section."""
    stated = stated_risks(note)
    blocks: list[Block] = [block for block in stated if block.type != "gap"]
    for sentences in (_risk_in_the_news(note), _price_risk(note), _balance_sheet_risk(note)):
        if sentences:
            blocks.append(note.paragraph(*sentences))
    blocks += [block for block in stated if block.type == "gap"]
    team: list[Block] = []
    for role in ("risk_conservative", "risk_neutral", "risk_aggressive"):
        if said := note.said_by(role):
            team += paragraphs_of(note, role, _ADVICE.get(said.stance or ""))
    if team:
        blocks += [Heading(text=note.words(Phrase("How the risk team weighs them"))), *team]
    return Section(id="risks", title=note.words(Phrase("Risks")), blocks=blocks)


def _risk_in_the_news(note: NoteWriter) -> list[str]:
    """Point to the worst fall that came with news of a lawsuit, a regulator, an accident or distress."""
    falls = {
        event.ref: event.stock_return - min(event.market_return or 0, 0)
        for event in note.evidence.events
        if event.kind in _RISKY_EVENTS and event.stock_return is not None
    }
    worst = min(falls, key=falls.__getitem__, default=None)
    if worst is None or falls[worst] > -_NOTABLE_FALL:
        return []
    event = next(event for event in note.evidence.events if event.ref == worst)
    sentence = Phrase(
        "The stock fell sharply on {day}, with this news: {headline}.",
        day=note.day(day_of(event, note.evidence)),
        headline=headline_of(note, event),
    )
    return [note.strong(Phrase("In the news.")), sentence]


def _price_risk(note: NoteWriter) -> list[str]:
    closes, sentences = note.evidence.closes, list[str]()
    if note.has("volatility_20d"):
        sessions = 365 if note.evidence.exchange == ALWAYS_OPEN else 252
        daily = note.ledger.calculate(
            "daily_volatility",
            Phrase("20-session volatility, for one day"),
            f"volatility_20d / sqrt({sessions})",
            "%",
        )
        sentences.append(
            Phrase(
                "Volatility over the last 20 sessions was {yearly} a year, or about {daily} a day.",
                yearly=note.show("volatility_20d"),
                daily=note.show(daily),
            )
        )
    if len(closes) >= _FEWEST_CLOSES:
        sentences += _falls(note)
    return [note.strong(Phrase("The price.")), *sentences] if sentences else []


def _falls(note: NoteWriter) -> list[str]:
    closes, ledger = note.evidence.closes, note.ledger
    since, (peak, trough) = note.day(min(closes)), _largest_fall(closes)
    if peak == trough:
        return []
    label = Phrase("Largest fall from a high since {day}", day=since)
    fall = ledger.calculate("largest_fall_of_closes", label, f"largest_fall({CLOSES})", "%")
    sentences: list[str] = [
        Phrase(
            "The largest fall since {since} was {fall}, from {peak} to {trough}.",
            since=since,
            fall=note.show(fall, unsigned=True),
            peak=note.day(peak),
            trough=note.day(trough),
        )
    ]
    label = Phrase("Close against the highest since {day}", day=since)
    below = ledger.calculate("close_vs_highest", label, f"100 * (close / max({CLOSES}) - 1)", "%")
    if trough == last_close_day(note.evidence):
        sentences.append(Phrase("The price has recovered none of that."))
    elif note.value(below) > -_NEAR_THE_HIGH:
        sentences.append(Phrase("The price is now at or near its high."))
    else:
        sentences.append(
            Phrase("The price is now {gap} below its high.", gap=note.show(below, unsigned=True))
        )
    return sentences


def _largest_fall(closes: dict[date, float]) -> tuple[date, date]:
    """Return the days on which the largest fall from a high began and ended."""
    high = peak = trough = min(closes)
    for day in sorted(closes):
        if closes[day] >= closes[high]:
            high = day
        if closes[day] / closes[high] < closes[trough] / closes[peak]:
            peak, trough = high, day
    return peak, trough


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
    return [note.strong(Phrase("The balance sheet.")), *sentences] if sentences else []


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
