"""This module explains why a table cannot be read: what it most resembles, and what it lacks."""

import re

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.ingest.headers import KINDS, WHEN, field_of, missing_fields
from citedesk.ingest.layouts import nearest_layout
from citedesk.ingest.questions import unclear
from citedesk.ingest.raw import RawTable, no_table

_MOST_OFFERED = 200
_AS_DOCUMENTED = {
    "published_at": "date",
    "symbol": "ticker",
    "quantity": "shares",
    "traded": "transaction_date",
}


def unrecognised(raw: RawTable, places: dict[str, int], kind: str | None) -> CitedeskError:
    """Return the error for a table whose fields, at these places, do not make a table of this or any kind."""
    shown = ", ".join(repr(heading[:30]) for heading in raw.headings[:10])
    resemblance = ""
    if raw.layout and raw.layout.kind:
        resemblance = Phrase("it looks like {layout}, but ", layout=raw.layout.name)
    elif (
        not kind
        and (near := nearest_layout(raw.headings, [h for h in raw.headings if field_of(h)]))
        and near[1]
    ):
        layout, lacking = near
        cause = f"it most resembles {layout.name}, a table of {layout.kind}, but lacks {', '.join(map(repr, lacking))}"
        fix = "Export it with every column, or name its columns with --map FIELD=HEADING."
        return unclear("unknown_table", f"{cause}. It has {shown}", fix, "kind")
    if not places and not resemblance:
        fix = "Give it a header such as date,ticker,close, or name columns with --map."
        if not shown:
            return no_table(f"it is empty. {fix}")
        cause = Phrase("none of its columns ({columns}) is known", columns=shown)
        if kind:
            return _which_column(raw, cause, fix, _lacking(kind, places)[0])
        return unclear("unknown_table", cause, fix, "kind")
    years = [heading for heading in raw.headings if re.fullmatch(r"(?:FY ?)?(?:19|20)\d\d", heading.strip())]
    if len(years) > 1:
        return no_table(
            Phrase("its columns are years. Head each with the day that its period ended, such as 2024-09-28.")
        )
    kind = kind or _nearest_kind(places)
    if missing := _lacking(kind, places):
        needs: str = repr(missing[0])
        for name in missing[1:]:
            needs = Phrase("{one} and a {other}", one=needs, other=repr(name))
        fix = f"If one of them is that, pass --map {missing[0]}=HEADING."
        cause = Phrase(
            "{resemblance}to be read as {kind} it needs a {needs} column, and has {columns}",
            resemblance=resemblance,
            kind=kind,
            needs=needs,
            columns=shown,
        )
        return _which_column(raw, cause, fix, missing[0])
    cause = Phrase("it looks like a list of trades or of ratings ({columns})", columns=shown)
    return unclear("unknown_table", cause, "If it is not, pass --kind.", "kind")


def _lacking(kind: str, places: dict[str, int]) -> list[str]:
    return [_AS_DOCUMENTED.get(name, name) for name in missing_fields(kind, places)]


def _which_column(raw: RawTable, cause: str, fix: str, field: str) -> CitedeskError:
    headings = [heading.strip() for heading in raw.headings if heading.strip()][:_MOST_OFFERED]
    return unclear("unknown_table", cause, fix, "column", field=field, choices=headings)


def _nearest_kind(places: dict[str, int]) -> str:
    """Return the kind that the table comes nearest to, going by the fields that mark each kind out."""
    marks = places.keys() - {"symbol", "date"}
    if marks & {"ex_date", "split_from"}:
        return "actions"
    if "period_end" in marks:
        return "statements"
    return max(
        ("prices", *KINDS), key=lambda name: len(marks & {*KINDS[name][0], *KINDS[name][1]} - set(WHEN))
    )
