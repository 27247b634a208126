"""This module explains the plain rule's answer: in words for page one, and with its scores for the appendix."""

from citedesk.i18n import Phrase
from citedesk.present.note.writing import NoteWriter
from citedesk.records.evidence import Analyst
from citedesk.records.note import Block, Section, Table
from citedesk.signals.rule import TOP_RATING

_LEANS = 0.5
"""A score counts as for or against the stock from this size, at which it rounds to a rating."""
_SHARP_WEEK = 8.0

_INPUTS: dict[Analyst, dict[str, Phrase]] = {
    "fundamental": {"book_to_price": Phrase("value"), "sue": Phrase("earnings surprise")},
    "technical": {"momentum_12_1": Phrase("long-term momentum"), "return_5d": Phrase("short-term reversal")},
    "news": {"news_tone": Phrase("news tone")},
    "sentiment": {"post_lean": Phrase("the mood of posts")},
}
_MEANINGS = {
    "book_to_price": Phrase("Value is book value against the price."),
    "sue": Phrase(
        "Earnings surprise is the latest change in earnings against its usual size, and fades with time."
    ),
    "momentum_12_1": Phrase("Momentum is the year's return without its last month."),
    "return_5d": Phrase("Reversal bets against last week's move: a fall counts in favour."),
    "news_tone": Phrase("This adds up the tone of the week's stories."),
    "post_lean": Phrase("This is how far the week's posts lean to buying."),
}


def rule_in_words(note: NoteWriter) -> list[str]:
    """Return sentences that say why the rule answers as it does, with no scores."""
    rule = note.analysis.rule
    scores = {topic: score for topic, score in rule.scores.items() if _inputs(note, topic)}
    favourable = [topic for topic, score in scores.items() if score >= _LEANS]
    unfavourable = [topic for topic, score in scores.items() if score <= -_LEANS]
    if rule.action == "buy":
        sentences: list[str] = [Phrase("The rule says buy, as its signals lean clearly that way on balance.")]
    elif rule.action == "sell":
        sentences = [Phrase("The rule says sell, as its signals lean clearly that way on balance.")]
    elif favourable and unfavourable:
        sentences = [Phrase("The rule says hold, as its signals conflict.")]
    else:
        sentences = [Phrase("The rule says hold, as its signals are too weak or too uneven to act on.")]
    if favourable:
        sentences.append(Phrase("It scores well on {signals}.", signals=_names(note, favourable)))
    if unfavourable:
        sentences.append(Phrase("It scores poorly on {signals}.", signals=_names(note, unfavourable)))
    if list(scores) == ["technical"]:
        sentences.append(Phrase("Prices are all that the rule has to go on."))
    if "technical" in favourable and note.has("return_5d") and note.value("return_5d") <= -_SHARP_WEEK:
        sentences.append(
            Phrase(
                "Treat that with care: short-term reversal counts last week's fall of {fall} in its favour, "
                "whatever the cause.",
                fall=note.show("return_5d", unsigned=True),
            )
        )
    return sentences


def rule_section(note: NoteWriter) -> Section:
    """Return the rule's scores, each named for what it is, and how they make its answer."""
    rule = note.analysis.rule
    blocks: list[Block] = []
    if rule.verdict is not None and rule.disagreement is not None:
        blocks = [
            note.paragraph(*_method(note)),
            _scores(note),
            note.paragraph(*_answer(note, rule.disagreement)),
        ]
    title = note.words(Phrase("How the rule reached its answer"))
    return Section(id="rule", title=title, blocks=blocks, place="appendix")


def _inputs(note: NoteWriter, topic: Analyst) -> list[str]:
    """Return the ids of the facts that went into a score. There are none if this stock has no such data."""
    if not note.has(f"score_{topic}"):
        return []
    gaps = [gap for gap in note.evidence.gaps if gap.code == "partial_score"]
    left_out = {key for gap in gaps for key in gap.details["facts"].split(", ")}
    return [key for key in _INPUTS[topic] if key not in left_out]


def _name(note: NoteWriter, topic: Analyst) -> str:
    names = [_INPUTS[topic][key] for key in _inputs(note, topic) or _INPUTS[topic]]
    return (
        Phrase("a blend of {first} and {second}", first=names[0], second=names[1]) if names[1:] else names[0]
    )


def _names(note: NoteWriter, topics: list[Analyst]) -> str:
    *others, last = (_name(note, topic) for topic in topics)
    return (
        Phrase("{others}, and on {last}", others=Phrase.joined(", ", others), last=last) if others else last
    )


def _method(note: NoteWriter) -> list[str]:
    if note.analysis.rule.basis == "universe":
        ranking = Phrase(
            "Each signal ranks the stock against the others in the universe, and zero is the middle."
        )
    else:
        ranking = Phrase(
            "Each signal ranks today against this ticker's own last three years, and zero is the middle."
        )
    return [ranking, Phrase("A score adds up its signals, and a higher one favours the stock.")]


def _scores(note: NoteWriter) -> Table:
    rows = []
    for topic in note.analysis.rule.scores:
        name = note.words(_name(note, topic))
        name = name[0].upper() + name[1:]
        if inputs := _inputs(note, topic):
            meaning = Phrase.joined(" ", [_MEANINGS[key] for key in inputs])
            rows.append(note.row(name, note.cell(f"score_{topic}"), meaning))
        else:
            rows.append(note.row(name, "", Phrase("There was nothing to rank, so it counts as zero.")))
    columns = [
        note.words(title) for title in (Phrase("Signals"), Phrase("Score"), Phrase("What they measure"))
    ]
    return Table(
        id="rule",
        title=note.words(Phrase("The rule's scores")),
        columns=columns,
        rows=rows,
        prose_columns=[0, 2],
    )


def _answer(note: NoteWriter, disagreement: float) -> list[str]:
    rule = note.analysis.rule
    keys = [f"score_{topic}" for topic in rule.scores if note.has(f"score_{topic}")]
    if not keys:
        return [Phrase("With no score for this ticker, the rule holds.")]
    capped = " + ".join(f"max(-{TOP_RATING}, min({TOP_RATING}, {key}))" for key in keys)
    mean = note.ledger.calculate(
        "rule_verdict", Phrase("The rule's average score"), f"({capped}) / {rule.seated}", ""
    )
    sentences: list[str] = [
        Phrase("With each score capped at two either way, they average {mean}.", mean=note.show(mean))
    ]
    if rule.seated > 1:
        spread = note.ledger.fact(
            "rule_disagreement",
            Phrase("The standard deviation of the rule's rounded scores"),
            disagreement,
            "",
            period=str(note.evidence.as_of),
            source=Phrase("the plain rule"),
            known_at=note.evidence.cutoff,
        )
        sentences.append(
            Phrase(
                "Rounded to whole numbers, they differ by a standard deviation of {spread}.",
                spread=note.show(spread),
            )
        )
    sentences.append(
        Phrase(
            "The rule buys or sells only if the average is far enough from zero and the scores agree well enough, "
            "and otherwise holds."
        )
    )
    return sentences
