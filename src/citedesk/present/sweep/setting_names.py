"""This module names a sweep's settings: as they are typed for a terminal or a file, and in words for the app."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from citedesk.i18n import Phrase
from citedesk.present.cells import cell
from citedesk.present.labels import term
from citedesk.records.sweep import Value, describe_point, describe_value

_NAMES = {
    "threshold": Phrase("threshold"),
    "exit_threshold": Phrase("exit threshold"),
    "min_hold": Phrase("fewest periods held"),
    "max_disagreement": Phrase("limit on disagreement"),
    "long_only": Phrase("long only"),
    "signal_weights": Phrase("signal weights"),
    "every": Phrase("trading frequency"),
    "analysts": Phrase("analysts"),
    "tone_model": Phrase("tone model"),
    "post_terms": Phrase("terms in posts"),
    "post_company": Phrase("company in posts"),
    "cost_bp": Phrase("cost in bp"),
    "borrow_pct": Phrase("borrowing fee in %"),
    "fill": Phrase("fill price"),
}
"""A parameter of the user's own function keeps the name that they gave it."""
_FILLS = {"next_open": Phrase("next open"), "close": Phrase("close")}


class Naming(NamedTuple):
    """This is one way to write a setting's name, its value, and the settings of a point."""

    name: Callable[[str], str]
    value: Callable[[Value], str]
    point: Callable[[Mapping[str, Value]], str]

    def names(self, names: list[str]) -> str:
        """Return the names of several settings as one text."""
        return Phrase.joined(", ", map(self.name, names))


def _name_in_words(name: str) -> str:
    return _NAMES.get(name, name)


def _value_in_words(value: Value) -> str:
    if isinstance(value, bool):
        return Phrase("yes") if value else Phrase("no")
    if isinstance(value, float):
        return cell(value, ".12g")
    typed = describe_value(value)
    return _FILLS.get(typed) or term(typed)


def _point_in_words(settings: Mapping[str, Value]) -> str:
    pairs = [[_name_in_words(name), _value_in_words(value)] for name, value in settings.items()]
    return Phrase.joined(", ", [Phrase.joined(" = ", pair) for pair in pairs])


AS_TYPED = Naming(str, describe_value, describe_point)
IN_WORDS = Naming(_name_in_words, _value_in_words, _point_in_words)
