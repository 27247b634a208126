"""This module says which field of a holdings table each heading names."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from citedesk.ingest.holdings.cells import currency_in
from citedesk.ingest.holdings.vocabulary import ACTIVITY_HEADINGS, HEADINGS, VALUATION_HEADINGS

_FIELDS = {
    name.replace("_", ""): (field, rank)
    for field, names in HEADINGS.items()
    for rank, name in enumerate([field, *names.split()])
}
_ACTIVITY = set(ACTIVITY_HEADINGS.replace("_", "").split())
_VALUATION = set(VALUATION_HEADINGS.replace("_", "").split())
_LAST_RANK = 1_000


def match_headings(headings: Sequence[str], given: Mapping[str, str]) -> dict[str, int]:
    """Return each field's place among the headings. `given` has the user's own choices."""
    written = [heading.casefold() for heading in headings]
    chosen = {
        field: written.index(heading.casefold())
        for field, heading in given.items()
        if heading and heading.casefold() in written
    }
    found = sorted(
        (match[1], place, match[0])
        for place, heading in enumerate(headings)
        if place not in chosen.values() and (match := _field_of(heading))
    )
    places = {field: place for _, place, field in reversed(found)}
    values = [place for _, place, field in found if field == "value"]
    if "ticker" not in places and values and written[min(values)] == "valor" and min(values) == 0:
        places["ticker"] = 0  # the word means "security" as well as "value"
        values.remove(0)
        del places["value"]
    # Of "Local value" and "Value in EUR", the second is in the account's currency.
    converted = [place for place in values if currency_in(headings[place])]
    local = [place for place in values if place not in converted]
    if values:
        places["value"] = (local or converted)[0]
    if local and converted:
        places["base_value"] = converted[0]
    return {field: place for field, place in places.items() if given.get(field) != ""} | chosen


def activity_headings(headings: Sequence[str]) -> list[str]:
    """Return the headings that belong to a list of trades or other events."""
    return [heading for heading in headings if _key(heading) in _ACTIVITY]


def has_valuation(headings: Sequence[str]) -> bool:
    """Return whether a heading gives a present price or value, as no list of past events does."""
    return any(_key(heading) in _VALUATION for heading in headings)


def _field_of(heading: str) -> tuple[str, int] | None:
    match = _FIELDS.get(_key(heading))
    if match is None:
        return None
    field, rank = match
    if "%" in heading and field != "weight":
        return None
    if field == "value" and rank == 0:  # a bare "Value" says less than "Market Value"
        return field, _LAST_RANK
    if field == "cost" and rank == 0:
        return field, _LAST_RANK
    return match


@lru_cache(maxsize=4096)
def _key(heading: str) -> str:
    plain = re.sub(r"\(.*?\)|\[.*?\]", "", unicodedata.normalize("NFKD", heading[:100].casefold())).strip()
    last_word = re.search(r"(?:[ _](?:in|en|em))?[ _]([a-z]{3})$", plain)
    if last_word and currency_in(last_word[1].upper()):
        plain = plain[: last_word.start()]
    return re.sub(r"[^a-z0-9]", "", plain)
