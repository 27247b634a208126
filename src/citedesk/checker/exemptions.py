"""This module knows the numbers that state no fact: an oscillator's marks, rules of thumb and a writer's own levels."""

import re

from citedesk.checker.amounts import is_round
from citedesk.text.figures import MONEY, MULTIPLE, PERCENT
from citedesk.text.mentions import Mention
from citedesk.text.vocabulary import COPULAS

_OSCILLATOR_MARKS = (20, 30, 50, 70, 80)
_OSCILLATOR = re.compile(r"\b(?:rsi|mfi|relative strength|money flow|stochastic)", re.I)
_ZONES = re.compile(
    r"over(?:sold|bought)|threshold|mid(?:line|point)|neutral|between|ceiling|floor|\b(?:mark|line|level|zone)\b"
    r"|sobre(?:venta|compra)|umbral|entre",
    re.I,
)
_OF_AN_OSCILLATOR = frozenset({"level", "price", "return"})
_SAID_OF_A_MARK = COPULAS | frozenset(
    "as means marks signals suggests indicates implies shows flags counts points levels lines thresholds zones "
    "bounds limits".split()
)
_STATES_A_READING = COPULAS | frozenset("sits stands remains reads rose fell hit reached at of está".split())
_RULE_OF_THUMB = re.compile(
    r"\b(?:generally|typically|usually|commonly|often|considered|regarded|viewed|rule of thumb|threshold|benchmark"
    r"|ideal(?:ly)?|indicates?|suggests?|means|se considera|suele)\b",
    re.I,
)
_BOUND = re.compile(
    r"\b(?:or (?:more|less|higher|lower|above|below|greater)|threshold|benchmark|between)\b", re.I
)
_CONDITION = re.compile(r"\b(?:if|unless|until|would|should|watch(?:ing)? for|si|salvo que)\b", re.I)
_CROSSING = frozenset("above below under over through past beyond toward towards debajo encima".split())
_PROPOSER = re.compile(
    r"\b(?:we|our|i|my|you|recommend\w*|suggest\w*|consider|set|place|use|keep|limit"
    r"|traders?|investors? (?:c|sh)ould|stop[- ]loss|nuestr[oa]|recomendamos)\b"
    r"|\b(?:a|with)\s(?:\S+\s){0,3}stop\b"
    r"|(?:^|:)\W*(?:wait|stop|target|entry|price target|take[- ]profit|buy|sell|add|trim|enter|exit|accumulate)\b",
    re.I,
)
_LEVEL_NAMES = frozenset(
    "stop stops stop-loss target targets aim aiming entry enter exit take-profit buy sell add trim accumulate "
    "profits buyers sellers objetivo entrada".split()
)
_PROPOSES_A_TRADE = re.compile(
    rf"\b(?:{'|'.join(sorted(_LEVEL_NAMES))}|risk|position|allocat\w+|portfolio)\b", re.I
)
_FACTUAL = frozenset(
    "close closed closing trades traded trading current currently average sma ema high low band earned paid was "
    "were support resistance".split()
)
_SIZE_NAMES = frozenset(
    "position allocation allocate portfolio size sizing risk stop stop-loss trim exposure".split()
)
_HEARSAY = re.compile(
    r"\b(?:analysts?(?!\W*:)|consensus|street|raised|lifted|lowered|cut|reiterated|maintained)\b", re.I
)


def is_convention(claim: Mention, sentence: str, previous: str) -> bool:
    """Say whether this is an oscillator's usual mark, such as 30 or 70, and not its reading."""
    if claim.figure.value not in _OSCILLATOR_MARKS or claim.figure.unit or not _ZONES.search(sentence):
        return False
    if claim.trend_word or _is_of_something_else(claim):  # "it climbed to 70" is a reading
        return False
    link = claim.before[1:2] if claim.hedge else claim.before[:1]
    if not _STATES_A_READING.isdisjoint(link) and not claim.subjects.isdisjoint({"rsi", "mfi"}):
        return "threshold" in claim.words or claim.denied is not None
    return bool(_OSCILLATOR.search(sentence) or _OSCILLATOR.search(previous))


def _is_of_something_else(claim: Mention) -> bool:
    """Say whether the number counts something, as in "80 stores", or is given to a measure such as the P/E."""
    counts = claim.noun.endswith("s") and claim.noun not in _SAID_OF_A_MARK
    return counts or bool(claim.focus - _OF_AN_OSCILLATOR and claim.focus.isdisjoint({"rsi", "mfi"}))


def is_writers_own(claim: Mention, sentence: str) -> bool:
    """Say whether the writer chose this number, as a rule of thumb, a condition, a stop or a target."""
    bounded = claim.hedge in ("above", "below") or "typically" in claim.words or bool(_BOUND.search(sentence))
    if is_round(claim) and claim.figure.unit not in MONEY and bounded and _RULE_OF_THUMB.search(sentence):
        return True
    if claim.figure.scale > 1 or _HEARSAY.search(sentence):
        return False
    if _CONDITION.search(sentence) and not _CROSSING.isdisjoint(claim.before[:2]):
        return True
    if not _PROPOSER.search(sentence) or not _PROPOSES_A_TRADE.search(sentence):
        return False
    if claim.figure.unit == PERCENT:
        return is_round(claim) and not _SIZE_NAMES.isdisjoint(claim.words) and not claim.moves
    if claim.figure.unit == MULTIPLE:
        return is_round(claim) and "atr" in claim.after
    if not _LEVEL_NAMES.isdisjoint([*claim.before[:2], *claim.after[:1]]):
        return claim.figure.unit in MONEY
    # In a plan, any price is the writer's unless its words make it a fact, as in "it closed at $250".
    return (
        claim.figure.unit in MONEY
        and not claim.subjects - {"level", "target", "price", "profit", "atr"}
        and not _states_a_price(claim)
    )


def _states_a_price(claim: Mention) -> bool:
    if not _CROSSING.isdisjoint(claim.before[:1]):
        return False
    return not _FACTUAL.isdisjoint([*claim.before[:4], *claim.after[:2]])
