"""This module explains the plain rule's answer: in words for page one, and with its scores for the appendix."""

from citedesk.i18n import Phrase
from citedesk.present.note.writing import NoteWriter
from citedesk.records.evidence import Action, Analyst
from citedesk.records.note import Block, Section
from citedesk.settings.signals import SignalOptions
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
SIGNALS = {"buy": Phrase("Positive"), "hold": Phrase("Neutral"), "sell": Phrase("Negative")}
"""These are the words for the rule's answer where prices are all that it has."""


def is_price_signal(note: NoteWriter) -> bool:
    """Say whether the note's call is only the rule's reading of one price history."""
    rule = note.analysis.rule
    alone = rule.basis == "own_history" and list(rule.scores) == ["technical"]
    return alone and note.analysis.model == "rules" and not note.has("revenue")


def rule_in_words(note: NoteWriter) -> list[str]:
    """Return sentences that say why the rule answers as it does, with no scores."""
    rule = note.analysis.rule
    scores = {topic: score for topic, score in rule.scores.items() if _inputs(note, topic)}
    favourable = [topic for topic, score in scores.items() if score >= _LEANS]
    unfavourable = [topic for topic, score in scores.items() if score <= -_LEANS]
    sentences: list[str] = []
    if is_price_signal(note):
        sentences = _parts_of_the_signal(note)
    else:
        sentences = [_answer_in_words(rule.action, conflict=bool(favourable and unfavourable))]
        others = (
            Phrase("Against other stocks") if rule.basis == "universe" else Phrase("Against its own past")
        )
        if favourable:
            signals = _names(note, favourable)
            sentences.append(Phrase("{others}, it scores well on {signals}.", others=others, signals=signals))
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


def _parts_of_the_signal(note: NoteWriter) -> list[str]:
    inputs = [key for key in _inputs(note, "technical") if note.has(key)]
    if "return_5d" not in inputs:
        return []
    week = note.show("return_5d")
    if "momentum_12_1" not in inputs:
        return [Phrase("The signal bets on a reversal of last week's return, {week}.", week=week)]
    return [
        Phrase(
            "The signal bets on more of the year's return up to a month ago, {year}, and on a reversal of last "
            "week's, {week}.",
            year=note.show("momentum_12_1"),
            week=week,
        )
    ]


def _answer_in_words(action: Action | None, *, conflict: bool) -> str:
    if action == "buy":
        return Phrase("The rule says buy.")
    if action == "sell":
        return Phrase("The rule says sell.")
    if conflict:
        return Phrase("The rule says hold, as its signals conflict.")
    return Phrase("The rule says hold, as its signals are too weak or too uneven to act on.")


def rule_section(note: NoteWriter) -> Section:
    """Return the rule's scores and its thresholds, in a paragraph."""
    rule = note.analysis.rule
    blocks: list[Block] = []
    topics = [topic for topic in rule.scores if note.has(f"score_{topic}")]
    if topics and rule.verdict is not None and rule.disagreement is not None:
        blocks = [note.paragraph(*_scores(note, topics), *_thresholds(note, rule.verdict, rule.disagreement))]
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


def _scores(note: NoteWriter, topics: list[Analyst]) -> list[str]:
    rule = note.analysis.rule
    each = [
        Phrase("{score} on {signals}", score=note.show(f"score_{topic}"), signals=_name(note, topic))
        for topic in topics
    ]
    listed = Phrase.joined("; ", each)
    if rule.basis == "universe":
        ranked = Phrase(
            "Ranked against other stocks, with zero as the middle, it scores {scores}.", scores=listed
        )
    else:
        ranked = Phrase(
            "Ranked against its own last three years, with zero as the middle, it scores {scores}.",
            scores=listed,
        )
    if rule.seated == 1:
        return [ranked]
    capped = " + ".join(f"max(-{TOP_RATING}, min({TOP_RATING}, score_{topic}))" for topic in topics)
    label = Phrase("The rule's average score")
    mean = note.show(note.ledger.calculate("rule_verdict", label, f"({capped}) / {rule.seated}", ""))
    if len(topics) < rule.seated:
        return [
            ranked,
            Phrase(
                "Capped at two either way, and with zero for a missing score, they average {mean}.", mean=mean
            ),
        ]
    return [ranked, Phrase("With each score capped at two either way, they average {mean}.", mean=mean)]


def _thresholds(note: NoteWriter, verdict: float, disagreement: float) -> list[str]:
    """State the default thresholds. An analysis does not hold its own, but its answer can show that they differed."""
    rule, defaults, by = note.analysis.rule, SignalOptions(), Phrase("the rule's default settings")
    level = note.ledger.assume("rule_threshold", Phrase("The rule's threshold"), defaults.threshold, "", by)
    sentences: list[str] = [
        Phrase("By default it buys at {level} or more, and sells as far below zero.", level=note.show(level))
    ]
    too_uneven = disagreement >= defaults.max_disagreement
    if too_uneven:
        label = Phrase("The standard deviation of the rule's rounded scores")
        spread = note.ledger.fact(
            "rule_disagreement",
            label,
            disagreement,
            "",
            period=str(note.evidence.as_of),
            source=Phrase("the plain rule"),
            known_at=note.evidence.cutoff,
        )
        label = Phrase("The spread of scores at which the rule holds")
        limit = note.ledger.assume("rule_disagreement_limit", label, defaults.max_disagreement, "", by)
        sentences = [
            Phrase(
                "By default it buys at {level} or more and sells as far below zero, but holds if the scores' spread "
                "reaches {limit}, and here it is {spread}.",
                level=note.show(level),
                limit=note.show(limit),
                spread=note.show(spread),
            )
        ]
    if (abs(verdict) >= defaults.threshold and not too_uneven) != (rule.action != "hold"):
        sentences.append(Phrase("This run had other thresholds."))
    return sentences
