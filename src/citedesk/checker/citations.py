"""This module checks a text's references, which are ids in brackets, links, and named publishers."""

import re
from collections.abc import Collection, Iterator, Mapping

from citedesk.checker.sources import Item, fold
from citedesk.records.claims import Claim
from citedesk.text.numerals import any_of

_BRACKETS = re.compile(r"\[([^\[\]\n]{1,200})\](?!\()")
_ID = re.compile(r"[^\s,;]+")
_LOOKS_LIKE_ID = re.compile(r"[\w:.-]*[\d_][\w:.-]*")
_BARE = re.compile(r"(?<![\w{\[/.-])[enp]\d{1,3}(?![\w}\]])")
_LINK = re.compile(
    r"(?:https?://|www\.|(?<![\w.-])[a-z\d-]{1,60}\.(?:com|org|net|io)/)[^\s<>\"'\])]{0,2000}[^\s<>\"'\]).,;:]",
    re.I,
)
_NAME = r"[A-Z][\w&’'-]{1,30}(?:\s[A-Z][\w&’'-]{1,30}){0,3}"
_OUTLETS = (
    "Reuters,Bloomberg,CNBC,WSJ,Wall Street Journal,Financial Times,Associated Press,New York Times,Barron,Forbes,"
    "MarketWatch,Morningstar,FactSet,Zacks,Goldman Sachs,Morgan Stanley,JPMorgan,Jefferies,Wedbush,UBS,Barclays"
)
_ATTRIBUTION = re.compile(
    r"(?:(?i:according\sto|reported\s(?:by|in)|cited\sby|según|\bsource:|\bfuente:)|\bPer|,\sper)"
    rf"\s(?:(?i:the|a|el|la)\s)?(?P<name>{_NAME})"
    rf"|\[(?P<bracketed>{_NAME})\](?!\()|\b(?P<outlet>{any_of(_OUTLETS.split(','))})\b"
)
_A_TIME = re.compile(
    r"(?:January|February|March|April|May|June|July|August|September|October|November|December|Q[1-4]|FY\d*)\b"
)
_OPINES = re.compile(
    r"(?:['’]s?)?\s(?:\w+\s)?(?:analysts?|said|says|report|upgrad|downgrad|rates|expects|sees)", re.I
)
_QUOTATION = re.compile(
    r'(?<![\w=])[“"«](?P<words>(?:[^\s“”"«»]{1,40}\s){3,60}[^\s“”"«»]{1,40}?)[.,;…]?[”"»]'
)


def references(text: str, items: Mapping[str, Item]) -> Iterator[Claim]:
    """Yield a claim for each id that the text cites. `items` maps lower-cased ids and aliases."""
    spans = [match.span() for match in _BARE.finditer(text)]
    for brackets in _BRACKETS.finditer(text):
        tokens = list(_ID.finditer(text, *brackets.span(1)))
        if all(t[0].lower() in items or _LOOKS_LIKE_ID.fullmatch(t[0]) for t in tokens):
            spans += [brackets.span()] if len(tokens) == 1 else [token.span() for token in tokens]
    for start, end in sorted(set(spans)):
        yield reference(text, start, end, items.get(text[start:end].strip("[] ").lower()))


def reference(text: str, start: int, end: int, item: Item | None) -> Claim:
    """Return the claim that a cited id exists. `item` is its source, if there is one."""
    return Claim(
        text=text[start:end],
        start=start,
        end=end,
        kind="citation",
        verdict="supported" if item else "unsupported",
        reason="the source exists" if item else "no source has this id",
        source=item.id if item else None,
    )


def outside_sources(
    text: str, items: Collection[Item], own_names: str, other_companies: str, *, named: bool
) -> Iterator[Claim]:
    """Yield the links that the text credits and its sources never mention.

    With `named`, do the same for publishers and quotations. A bank among the other companies is no publisher.
    """
    found = []
    if "/" in text or "www." in text:
        found += [(match.span(), "link") for match in _LINK.finditer(text)]
    if named:
        for match in _ATTRIBUTION.finditer(text):
            is_a_company = match["outlet"] and fold(match["outlet"]) in other_companies
            if not _A_TIME.match(match["name"] or "") and not (
                is_a_company and not _OPINES.match(text, match.end())
            ):
                found.append((match.span(match.lastgroup or 0), "publisher"))
        found += [(match.span("words"), "quotation") for match in _QUOTATION.finditer(text)]
    for (start, end), what in found:
        name = fold(re.sub(r"['’]s\b.*", "", text[start:end]) if what == "publisher" else text[start:end])
        if name not in own_names and not any(name in item.folded for item in items):
            reason = f"the sources cited do not mention this {what}"
            yield Claim(
                text=text[start:end],
                start=start,
                end=end,
                kind="citation",
                verdict="unsupported",
                reason=reason,
            )
