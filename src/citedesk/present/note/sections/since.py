"""This section compares the note with the one before it: the call, the price, the figures and the conditions."""

from citedesk.catalog import CATALOG, MONEY
from citedesk.evidence.conditions import condition_words, threshold_label, threshold_scale
from citedesk.evidence.moves import EVENTS_FOR
from citedesk.evidence.next_report import latest_period
from citedesk.i18n import Phrase
from citedesk.present.labels import label
from citedesk.present.note.price_returns import last_close_day, market_return, stock_return
from citedesk.present.note.sections.happened import day_of, headline_of
from citedesk.present.note.writing import NoteWriter
from citedesk.records.earlier_note import KEY_FIGURES, EarlierNote
from citedesk.records.evidence import SIDES, action_of
from citedesk.records.note import Block, Row, Section, Table
from citedesk.records.points import Condition

_MOST_EVENTS = 3
_LEVEL = 1.0
"""A lead over the market of fewer percentage points than this proves a call neither right nor wrong."""


def since_the_last_note(note: NoteWriter) -> Section:
    """Return the section, which has no blocks if there is no earlier note."""
    blocks: list[Block] = []
    if earlier := note.analysis.earlier:
        blocks.append(note.paragraph(*_calls(note, earlier), *_performance(note, earlier)))
        blocks += [*_news(note, earlier), *_figures(note, earlier), *_conditions(note, earlier)]
    return Section(id="since_last_note", title=note.words(Phrase("Since the last note")), blocks=blocks)


def _calls(note: NoteWriter, earlier: EarlierNote) -> list[str]:
    assert note.analysis.decision is not None
    then, now = earlier.rating, note.analysis.decision.rating
    values = {"day": note.day(earlier.as_of), "call": note.strong(label(action_of(then), note.lang))}
    if earlier.model in ("rules", "simulated"):
        first = Phrase("The last note, of {day}, was made without a model. Its call was {call}.", **values)
    else:
        model = note.verbatim(earlier.model, 80)
        first = Phrase(
            "The last note, of {day}, was written by {model}. Its call was {call}.", model=model, **values
        )
    if action_of(then) != action_of(now):
        return [first, Phrase("The call is now {call}.", call=note.strong(label(action_of(now), note.lang)))]
    if abs(now) > abs(then):
        return [first, Phrase("The call is unchanged, with more conviction.")]
    if abs(now) < abs(then):
        return [first, Phrase("The call is unchanged, with less conviction.")]
    return [first, Phrase("The call is unchanged.")]


def _performance(note: NoteWriter, earlier: EarlierNote) -> list[str]:
    """Say how the stock has done, from today's closes, which are restated for any split since."""
    start = earlier.facts["close"].period_end if "close" in earlier.facts else earlier.as_of
    if start >= last_close_day(note.evidence):
        return [Phrase("There has been no new close since.")]
    if start not in note.evidence.closes:
        return [Phrase("This note's closes do not include that day's, so the return since is not given.")]
    own, market = stock_return(note, start), market_return(note, start)
    if market is None:
        return [Phrase("The price return since is {stock}.", stock=note.show(own))]
    sentences: list[str] = [
        Phrase(
            "The price return since is {stock}, against {market} for the market.",
            stock=note.show(own),
            market=note.show(market),
        )
    ]
    gain = SIDES[action_of(earlier.rating)] * (note.value(own) - note.value(market))
    if gain > _LEVEL:
        sentences.append(Phrase("So far, that bears the earlier call out."))
    elif gain < -_LEVEL:
        sentences.append(Phrase("So far, that goes against the earlier call."))
    return sentences


def _news(note: NoteWriter, earlier: EarlierNote) -> list[Block]:
    evidence, sentences = note.evidence, []
    latest = latest_period(evidence)
    if latest and latest.id in earlier.facts and latest.period_end > earlier.facts[latest.id].period_end:
        day = note.day(latest.period_end)
        sentences.append(Phrase("The results for the period to {day} are new.", day=day))
    later = [event for event in evidence.events if event.known_at > earlier.cutoff]
    events = sorted(later, key=lambda event: -event.importance)[:_MOST_EVENTS]
    if events and evidence.cutoff - earlier.cutoff > EVENTS_FOR:
        sentences.append(Phrase("Of the last 90 days' events, these mattered most:"))
    elif events:
        sentences.append(Phrase("Of the events since, these mattered most:"))
    blocks: list[Block] = [note.paragraph(*sentences)] if sentences else []
    if events:
        events.sort(key=lambda event: event.known_at)
        items = [f"{note.day(day_of(event, evidence))}: {headline_of(note, event)}" for event in events]
        blocks.append(note.bullets(items))
    return blocks


def _figures(note: NoteWriter, earlier: EarlierNote) -> list[Block]:
    """Return a table of the key figures that read differently now."""
    rows = []
    for key in KEY_FIGURES:
        then, now = earlier.facts.get(key), note.evidence.facts.get(key)
        if then and now and then.unit == now.unit:
            row = note.row(CATALOG[key].name, note.cell(_as_it_was(note, earlier, key)), note.cell(key))
            if row.cells[1][0].text != row.cells[2][0].text:
                rows.append(row)
    if not rows:
        return []
    columns = ["", note.words(Phrase("Then")), note.words(Phrase("Now"))]
    return [
        Table(
            id="since_figures", title=note.words(Phrase("Figures that changed")), columns=columns, rows=rows
        )
    ]


def _as_it_was(note: NoteWriter, earlier: EarlierNote, key: str) -> str:
    fact = earlier.facts[key]
    return note.ledger.fact(
        f"earlier_{key}",
        Phrase("{figure}, in the note of {day}", figure=CATALOG[key].name, day=note.day(earlier.as_of)),
        fact.value,
        fact.unit,
        period=fact.period,
        source=fact.source,
        known_at=fact.known_at,
    )


def _conditions(note: NoteWriter, earlier: EarlierNote) -> list[Block]:
    known = [condition for condition in earlier.conditions if condition.fact in CATALOG]
    if not known:
        return []
    rows = [_condition(note, earlier, condition, number) for number, condition in enumerate(known, 1)]
    columns = [Phrase("Condition"), Phrase("Now"), Phrase("Met?")]
    title = Phrase("What the last note said to watch")
    if earlier.conditions_change_the_call:
        columns.append(Phrase("Moves the call to"))
        title = Phrase("What the last note said would change its call")
    table = Table(
        id="since_conditions",
        title=note.words(title),
        columns=[note.words(column) for column in columns],
        rows=rows,
        prose_columns=[0, *range(2, len(columns))],
    )
    return [table]


def _condition(note: NoteWriter, earlier: EarlierNote, condition: Condition, number: int) -> Row:
    key = condition.fact
    then, now = earlier.facts.get(key), note.evidence.facts.get(key)
    unit = then.unit if then else CATALOG[key].unit.replace(MONEY, note.evidence.currency)
    by = Phrase("the note of {day}", day=note.day(earlier.as_of))
    stated = note.ledger.assume(
        f"earlier_threshold_{number}", threshold_label(condition), condition.threshold, unit, by
    )
    restated = _in_todays_shares(note, earlier, condition, stated)
    threshold = note.show(restated or stated)
    if restated not in (None, stated):
        threshold = Phrase("{threshold}, restated for a split", threshold=threshold)
    words = condition_words(condition, threshold)
    moves_to = [label(condition.moves_to, note.lang)] if earlier.conditions_change_the_call else []
    if now is None or now.unit != unit or restated is None:
        return note.row(words, "", Phrase("Cannot be tested"), *moves_to)
    is_met = condition.model_copy(update={"threshold": note.value(restated)}).is_met_by(now.value)
    verdict = Phrase("Met") if is_met else Phrase("Not met")
    return note.row(words, note.cell(key), verdict, *moves_to, strong=is_met)


def _in_todays_shares(
    note: NoteWriter, earlier: EarlierNote, condition: Condition, threshold: str
) -> str | None:
    """Return the id of a threshold that can be set against today's figure, or None if a split cannot be ruled out."""
    scale = threshold_scale(condition, earlier, note.evidence.closes)
    if scale is None:
        return None
    if scale == 1:
        return threshold
    close = earlier.facts["close"]
    formula = f"{threshold} * {note.ledger.close_on(close.period_end)} / {_as_it_was(note, earlier, 'close')}"
    name = Phrase("{threshold}, restated for a split", threshold=threshold_label(condition))
    return note.ledger.calculate(f"{threshold}_restated", name, formula, close.unit)
