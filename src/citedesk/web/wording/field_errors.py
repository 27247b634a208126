"""This module says, in a reader's words, why a value in a form or an address was refused."""

from collections.abc import Mapping
from typing import Any

from citedesk.i18n import Phrase

_FIELDS = {
    "as_of": Phrase("As of"),
    "day": Phrase("Date"),
    "before": Phrase("Date"),
    "start": Phrase("First day"),
    "end": Phrase("Last day"),
    "ticker": Phrase("Ticker"),
    "tickers": Phrase("Tickers"),
    "kind": Phrase("Kind"),
    "model": Phrase("Model"),
    "depth": Phrase("Depth"),
    "focus": Phrase("Focus"),
    "rounds": Phrase("Rounds of debate"),
    "repeat": Phrase("Repeats"),
    "holdings": Phrase("Holdings"),
    "capital": Phrase("Capital"),
    "cost_bp": Phrase("Trading cost"),
    "pack": Phrase("Stocks in each call"),
    "max_cost": Phrase("Cap on cost"),
    "max_calls": Phrase("Cap on calls"),
    "name": Phrase("Name"),
    "by": Phrase("Your name"),
    "reason": Phrase("Reason"),
    "text": Phrase("Message"),
    "q": Phrase("Search"),
    "page": Phrase("Page"),
    "format": Phrase("Format"),
}


def describe_field_error(fault: Mapping[str, Any]) -> Phrase:
    """Return the field and the fix of one of pydantic's errors."""
    context = fault.get("ctx", {})
    own_words = next(iter(getattr(context.get("error"), "args", ())), None)
    if isinstance(own_words, Phrase):
        return own_words
    fix = _fix(fault["type"], context) or f"{fault['msg'].removeprefix('Value error, ').rstrip('.')}."
    names = [part for part in fault["loc"] if isinstance(part, str)]
    if not names:
        return Phrase.joined("", [fix])
    field = _FIELDS.get(names[-1], names[-1][:40].replace("_", " ").capitalize())
    return Phrase.joined(": ", [field, fix])


def _fix(kind: str, limits: Mapping[str, Any]) -> Phrase | None:
    match kind:
        case "missing" | "string_too_short" | "too_short":
            return Phrase("fill this in.")
        case "int_parsing" | "int_from_float" | "int_parsing_size" | "int_type":
            return Phrase("give a whole number.")
        case "float_parsing" | "finite_number" | "float_type":
            return Phrase("give a number, such as 2.5.")
        case "greater_than_equal":
            return Phrase("give {least} or more.", least=_shown(limits["ge"]))
        case "less_than_equal":
            return Phrase("give {most} or less.", most=_shown(limits["le"]))
        case "greater_than":
            return Phrase("give a value above {least}.", least=_shown(limits["gt"]))
        case "less_than":
            return Phrase("give a value below {most}.", most=_shown(limits["lt"]))
        case "string_too_long":
            return Phrase("use at most {most:,} characters.", most=limits["max_length"])
        case "too_long":
            return Phrase("give at most {most:,}.", most=limits["max_length"])
        case "literal_error" | "enum" | "bool_parsing":
            return Phrase("choose one of the options that the page offers.")
        case "extra_forbidden":
            return Phrase("this form has no such field.")
        case "string_pattern_mismatch" | "string_unicode":
            return Phrase("it is too long, or has characters that cannot be used.")
    if kind.startswith(("date", "timezone")):
        return Phrase("give a date as year, month and day, such as 2025-05-09.")
    return None


def _shown(limit: object) -> str:
    return Phrase.number(limit, ",.10g") if isinstance(limit, int | float) else str(limit)
