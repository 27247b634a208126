"""This module decides whether a claim gives a figure the direction and the sign that its source does."""

from collections.abc import Sequence

from citedesk.checker.findings import Fault
from citedesk.checker.sources import Entry
from citedesk.checker.when import earlier_ones
from citedesk.text.figures import PERCENT, POINTS
from citedesk.text.mentions import Mention
from citedesk.text.periods import only
from citedesk.text.terms import terms_in
from citedesk.text.vocabulary import BETTER_OR_WORSE, BY_SIZE, COPULAS, DIRECTIONS, FILLERS, NEGATORS

_SIGNED_TERMS = frozenset({"profit", "ebitda", "workingcapital", "flow", "activ"})
"""For these a bracket is a true minus. Elsewhere it only shows that an amount is subtracted."""
_CASH_IN = frozenset("provided generated inflow inflows".split())
_CASH_OUT = frozenset("used outflow outflows burned spent".split())
_ASSERTS = COPULAS | frozenset(
    "be reach reached hit report reported post posted earn earned generate generated have had pay paid paying "
    "total exceed exceeded top achieve achieved deliver delivered".split()
)
_HIDES_NEGATION = NEGATORS | {"no", "without", "exclude", "excludes", "excluding", "excluded", "unrecognized"}
_REACH_OF_A_NEGATION = 4
_NOT_DENIAL = frozenset(
    "only more less than far just much on with at given despite because as until since".split()
)


def sign_fault(claim: Mention, entry: Entry) -> Fault | None:
    """Return the fault, if the claim reverses or denies what the source says, or takes a level for a change."""
    source = entry.mention
    if claim.moves and not source.moves and _is_surely_a_level(claim, entry):
        return "level"
    if source.moves and not entry.is_labelled and _is_a_share(claim) and source.noun != "of":
        return "subject"
    if _is_a_change_over_time(claim) and _is_a_share(source):
        return "subject"
    if _opposed(claim, source):
        return "direction"
    if denies(claim, source) and _HIDES_NEGATION.isdisjoint(source.words):
        return "denied"
    if denies(source, claim) and not claim.denied and _moves_after_negation(source):
        return "denied"
    return None


def _is_a_share(mention: Mention) -> bool:
    return mention.figure.unit == PERCENT and mention.noun == "of" and not mention.moves


def _is_a_change_over_time(mention: Mention) -> bool:
    """Say whether it is a change that names its base. One that does not, as in "cut staff by 5%", may be a share."""
    return mention.moves and mention.noun != "of" and bool(mention.against or only(mention.period, "versus"))


def _is_surely_a_level(claim: Mention, entry: Entry) -> bool:
    source = entry.mention
    if entry.item.fact:
        return source.figure.unit != POINTS
    if not source.tabular:
        return bool(source.trend and source.trend_word) and claim.cue not in claim.after
    # In "revenue rose $5 million" the row of revenue is no source, but in "rose $5 million on deals" that of deals is.
    subject = terms_in(" ".join(claim.before))
    named = bool(source.terms) and source.terms <= subject and claim.cue not in claim.after
    return named and not source.cue and source.figure.unit not in (PERCENT, POINTS) and bool(source.period)


def _opposed(claim: Mention, source: Mention) -> bool:
    if claim.trend * source.trend < 0 and BETTER_OR_WORSE.isdisjoint({claim.trend_word, source.trend_word}):
        return True
    if claim.trend and claim.trend_word and source.baseline and source.before[:1] == ["from"]:
        return True  # the claim has it as where a move ended, and the source as where it began
    if claim.figure.slot:  # code writes the value with its sign, so only the writer's own can be wrong
        stated = (claim.figure.sign, claim.sign if claim.asserts_sign else 0)
        return any(sign * source.direction < 0 for sign in stated)
    if source.figure.value == 0:
        return False
    if claim.figure.sign < 0 < claim.sign and claim.asserts_sign:
        return True  # "rose −5%"
    if source.tabular:
        return _opposed_to_cell(claim, source)
    if claim.direction * source.direction < 0:
        # A word such as "income" or "loss" says nothing of which way the amount moved.
        return claim.moves == source.moves or claim.figure.unit == PERCENT or bool(source.figure.sign)
    if claim.figure.sign < 0 and not source.direction:
        return True
    return not claim.direction and not _is_worded_negative(claim) and source.figure.sign < 0


def _opposed_to_cell(claim: Mention, cell: Mention) -> bool:
    percent = cell.figure.unit in (PERCENT, POINTS)
    if claim.moves:
        if claim.cue in BETTER_OR_WORSE and not percent:
            return False
        is_change = cell.moves or percent or (bool(cell.cue) and "cash" in cell.terms)
        return is_change and claim.direction * (cell.direction or 1) < 0
    if claim.figure.sign < 0:
        # A row that is called a loss has its sign in its name already.
        return not cell.figure.sign and (cell.sign >= 0 or cell.words <= claim.words)
    said = bool(claim.words & _CASH_IN) - bool(claim.words & _CASH_OUT)
    if said and cell.terms & {"operating", "investing", "financing"} and cell.terms & {"cash", "activ"}:
        # A row that is called "cash used" has its sign in its name, and may print it or not.
        known = -1 if cell.words & _CASH_OUT and not cell.words & _CASH_IN else cell.figure.sign or 1
        return said != known
    signed = percent or not _SIGNED_TERMS.isdisjoint(cell.terms)
    if not signed or cell.magnitude or "interest" in cell.terms or "tax" in cell.terms:
        return False
    if claim.direction < 0:
        return cell.direction >= 0 and cell.words.isdisjoint({"loss", "losses"} if cell.figure.sign else ())
    return cell.direction < 0 and not _is_worded_negative(claim) and bool(claim.direction or cell.figure.sign)


def _is_worded_negative(claim: Mention) -> bool:
    """A negative amount may go without its sign where the words make it one: "an expense of 5"."""
    if claim.sign > 0 and not claim.listed:
        return False
    return claim.magnitude or any(DIRECTIONS.get(word, (1,))[0] <= 0 for word in claim.words)


def is_said_by_size(claim: Mention, entry: Entry) -> bool:
    """Say whether the claim speaks of a negative amount by its size, as of a loss or a cost that has "risen"."""
    if not claim.words.isdisjoint(BY_SIZE):
        return True
    if "profit" in claim.terms:
        return False
    return entry.mention.magnitude or claim.magnitude or "cost" in claim.terms


def denies(one: Mention, other: Mention) -> bool:
    """Say whether a negation bears on the figure itself, as in "did not rise 5%" or "never recalled the 900"."""
    if one.denied is None or one.hedge in ("above", "below"):
        return False
    if not _NOT_DENIAL.isdisjoint(one.denied) or "level" in other.subjects:
        return False
    words = [word for word in one.denied if word not in FILLERS and word != "to"]
    if not words:
        return True
    verb = words[0]
    is_its_verb = verb in _ASSERTS or verb in DIRECTIONS or bool(terms_in(verb) & other.terms)
    return is_its_verb and len(words) <= _REACH_OF_A_NEGATION


def _moves_after_negation(source: Mention) -> bool:
    return any(word in DIRECTIONS or word == "reach" for word in source.denied or ())


def against_its_row(claim: Mention, entry: Entry, row: Sequence[Entry]) -> Entry | None:
    """Return the earlier figure that shows a claim such as "fell to $5 million" to be the wrong way round."""
    if not claim.trend or not claim.trend_word or not entry.is_labelled:
        return None
    earlier = list(earlier_ones(entry, row, claim))
    # The row has its cells as they are printed, while this one may have been given a likely scale.
    new = entry.value / (entry.mention.figure.scale if entry.mention.likely_scales else 1)
    if earlier and all(goes_against(claim.trend, claim.trend_word, old.value, new) for old in earlier):
        return earlier[0]
    return None


def goes_against(sign: int, word: str, old: float, new: float) -> bool:
    """Say whether a word of movement is untrue of these two values. A loss or a cost that grows has "risen"."""
    return word not in BETTER_OR_WORSE and sign * (abs(new) - abs(old)) < 0 < old * new
