"""This section gives the price's trend and levels in plain words, and the likely day of the next report."""

import shlex
from datetime import timedelta

from citedesk.catalog import CATALOG
from citedesk.evidence.next_report import NextReport, latest_period, length_of, next_report
from citedesk.evidence.price_history import largest_fall
from citedesk.i18n import Phrase
from citedesk.present.note.price_returns import last_close_day, past_close
from citedesk.present.note.voices import paragraphs_of
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Block, Heading, Section, Table

_FLAT = 1.5
"""A close within this many percent of an average is at it."""
_SHARP_FALL, _FAR_BELOW_THE_HIGH = -10.0, 0.8
_FEWEST_CLOSES = 20
_OVERDUE = timedelta(days=14)


def price_and_calendar(note: NoteWriter) -> Section:
    """Return the section. The chart of the price is on page one."""
    blocks = [*_trend(note), *_plan(note)]
    if calendar := _calendar(note):
        blocks += [Heading(text=note.words(Phrase("The next report"))), *calendar]
    title = Phrase("Price and calendar") if calendar else Phrase("Price and trend")
    return Section(id="price_and_calendar", title=note.words(title), blocks=blocks)


def _trend(note: NoteWriter) -> list[Block]:
    """Name the trend, unless a model's analyst does, and give the largest fall."""
    falls = _largest_fall(note)
    if note.has("sma_50", "close_vs_sma_50"):
        if note.has("sma_200"):
            label = Phrase("Close against the 200-session average")
            note.ledger.calculate("close_vs_sma_200", label, "100 * (close / sma_200 - 1)", "%")
        if said := paragraphs_of(note, "technical"):
            return said
        return [note.paragraph(_direction(note), *_against_the_averages(note), *falls)]
    missing = note.gap(
        Phrase("There is too little price history to speak of a trend, which takes 50 sessions."),
        f"citedesk fetch {shlex.quote(note.evidence.ticker)} --kinds prices",
    )
    return [*(paragraphs_of(note, "technical") or ([note.paragraph(*falls)] if falls else [])), missing]


def _direction(note: NoteWriter) -> str:
    """Name the trend. A stock that has just fallen sharply, or is far below its high, is never simply rising."""
    short = note.value("close_vs_sma_50")
    long = note.value("close_vs_sma_200") if note.has("close_vs_sma_200") else short
    fell_sharply = note.has("return_20d") and note.value("return_20d") <= _SHARP_FALL
    far_below = note.value("close") < _FAR_BELOW_THE_HIGH * max(note.evidence.closes.values())
    if short < -_FLAT and long < -_FLAT:
        return Phrase("The trend is down.")
    if fell_sharply:
        return Phrase("The price has turned sharply down.")
    if short > _FLAT and (far_below or long < -_FLAT):
        return Phrase("The price has recovered some ground, but has not made good its fall.")
    if short > _FLAT:
        return Phrase("The trend is up.")
    if far_below or long < -_FLAT:
        return Phrase("The price has levelled off after a fall.")
    if long > _FLAT:
        return Phrase("The longer trend is up, but the price has lost pace.")
    return Phrase("The price has no clear trend.")


def _against_the_average(note: NoteWriter, sessions: int) -> str:
    key = f"close_vs_sma_{sessions}"
    values = {"sessions": sessions, "average": note.show(f"sma_{sessions}")}
    if abs(note.value(key)) <= _FLAT:
        return Phrase("The close is near its {sessions}-session average of {average}.", **values)
    values["gap"] = note.show(key, unsigned=True)
    if note.value(key) < 0:
        return Phrase("The close is {gap} below its {sessions}-session average of {average}.", **values)
    return Phrase("The close is {gap} above its {sessions}-session average of {average}.", **values)


def _against_the_averages(note: NoteWriter) -> list[str]:
    """Return one sentence if the close is on the same side of both averages, and otherwise one for each."""
    lengths = [sessions for sessions in (50, 200) if note.has(f"sma_{sessions}")]
    gaps = [note.value(f"close_vs_sma_{sessions}") for sessions in lengths]
    if len(gaps) < 2 or not (min(gaps) > _FLAT or max(gaps) < -_FLAT):
        return [_against_the_average(note, sessions) for sessions in lengths]
    values = {
        "short_gap": note.show("close_vs_sma_50", unsigned=True),
        "short": note.show("sma_50"),
        "long_gap": note.show("close_vs_sma_200", unsigned=True),
        "long": note.show("sma_200"),
    }
    below = Phrase(
        "The close is {short_gap} below its 50-session average of {short}, and {long_gap} below its 200-session "
        "average of {long}.",
        **values,
    )
    above = Phrase(
        "The close is {short_gap} above its 50-session average of {short}, and {long_gap} above its 200-session "
        "average of {long}.",
        **values,
    )
    return [below if gaps[0] < 0 else above]


def _largest_fall(note: NoteWriter) -> list[str]:
    """Give the largest fall from a high, and how far below that high the price now is."""
    closes = note.evidence.past_closes | note.evidence.closes
    if len(closes) < _FEWEST_CLOSES:
        return []
    peak, trough = largest_fall(closes)
    if peak == trough:
        return []
    high, low, since = past_close(note, peak), past_close(note, trough), note.day(min(closes))
    label = Phrase("Largest fall from a high since {day}", day=since)
    fall = note.ledger.calculate("largest_fall_of_closes", label, f"100 * ({low} / {high} - 1)", "%")
    sentences: list[str] = [
        Phrase(
            "The largest fall since {since} was {fall}, from {high} on {peak} to {low} on {trough}.",
            since=since,
            fall=note.show(fall, unsigned=True),
            high=note.show(high),
            peak=note.day(peak),
            low=note.show(low),
            trough=note.day(trough),
        )
    ]
    if trough == last_close_day(note.evidence):
        return sentences
    if note.value("close") >= closes[peak]:
        return [*sentences, Phrase("The price has since made that good.")]
    label = Phrase("Close against that of {day}", day=note.day(peak))
    below = note.ledger.calculate("close_vs_peak", label, f"100 * (close / {high} - 1)", "%")
    return [
        *sentences,
        Phrase("The price is still {gap} below that high.", gap=note.show(below, unsigned=True)),
    ]


def _plan(note: NoteWriter) -> list[Block]:
    decision = note.analysis.decision
    levels = [key for key in ("entry", "stop", "target") if key in note.analysis.proposed]
    if note.has("base_value") and "target" in levels:  # the base case's value is the note's one target
        levels.remove("target")
    if not (decision and decision.plan and levels and note.said_by("trader")):
        return []
    rows = []
    for key in levels:
        label = Phrase("{level}, against the close", level=CATALOG[key].name)
        distance = note.ledger.calculate(f"{key}_vs_close", label, f"100 * ({key} / close - 1)", "%")
        rows.append(note.row(CATALOG[key].name, note.cell(key), note.cell(distance)))
    horizon = note.ledger.assume(
        "plan_horizon",
        Phrase("The plan's horizon, in sessions"),
        decision.plan.horizon_sessions,
        "count",
        Phrase("the trader's proposal"),
    )
    opening = Phrase(
        "The trader proposes these levels, for a horizon of {horizon} sessions. They are assumptions, and nothing "
        "acts on them.",
        horizon=note.show(horizon),
    )
    table = Table(
        id="levels",
        title=note.words(Phrase("The trader's levels")),
        columns=["", note.words(Phrase("Price")), note.words(Phrase("From the close"))],
        rows=rows,
    )
    return [note.paragraph(opening), table]


def _calendar(note: NoteWriter) -> list[Block]:
    """Return the estimate of the next report. Missing or old statements have their own gap elsewhere."""
    evidence, estimate, latest = note.evidence, next_report(note.evidence), latest_period(note.evidence)
    command = f"citedesk fetch {shlex.quote(evidence.ticker)} --kinds statements,filings"
    if estimate is None:
        if latest is None or any(gap.code == "old_statements" for gap in evidence.gaps):
            return []
        undated = Phrase(
            "The next period ends about {day}. The statements have no filing dates from which to estimate its report.",
            day=note.day(latest.period_end + length_of(latest) + timedelta(days=1)),
        )
        return [note.gap(undated, command)]
    if evidence.as_of - estimate.day > _OVERDUE:
        late = Phrase(
            "By its past dates, a report was due about {day}. It is late, or has not been imported.",
            day=note.day(estimate.day),
        )
        return [note.gap(late, command)]
    return [note.paragraph(*_estimate(note, estimate))]


def _estimate(note: NoteWriter, estimate: NextReport) -> list[str]:
    day, basis = note.strong(note.day(estimate.day)), note.day(estimate.basis.day)
    if estimate.day <= note.evidence.as_of:
        sentences = [Phrase("The next report is due any day: the estimate was {day}.", day=day)]
    elif estimate.basis.is_release:
        sentences = [Phrase("The next results are likely around {day}.", day=day)]
    else:
        sentences = [Phrase("The next report is likely to be filed around {day}.", day=day)]
    if estimate.a_year_on:
        sentences.append(
            Phrase("This is an estimate, not an announced date: a year before, it came on {day}.", day=basis)
        )
    else:
        sentences.append(
            Phrase(
                "This is an estimate, not an announced date: it counts on from the report of {day}.",
                day=basis,
            )
        )
    if not estimate.basis.is_release:
        sentences.append(Phrase("The results may be announced weeks before they are filed."))
    return list(sentences)
