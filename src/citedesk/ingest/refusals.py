"""This module explains why a table cannot be read: what it most resembles, and what it lacks."""

import re

from citedesk.errors import CitedeskError
from citedesk.ingest.headers import KINDS, WHEN, field_of, missing_fields
from citedesk.ingest.layouts import nearest_layout
from citedesk.ingest.raw import RawTable, no_table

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
        resemblance = f"it looks like {raw.layout.name}, but "
    elif (
        not kind
        and (near := nearest_layout(raw.headings, [h for h in raw.headings if field_of(h)]))
        and near[1]
    ):
        layout, lacking = near
        cause = f"it most resembles {layout.name}, a table of {layout.kind}, but lacks {', '.join(map(repr, lacking))}"
        fix = "Export it with every column, or name its columns with --map FIELD=HEADING."
        return no_table(f"{cause}. It has {shown}. {fix}")
    if not places and not resemblance:
        found = f"none of its columns ({shown}) is known" if shown else "it is empty"
        return no_table(f"{found}. Give it a header such as date,ticker,close, or name columns with --map.")
    years = [heading for heading in raw.headings if re.fullmatch(r"(?:FY ?)?(?:19|20)\d\d", heading.strip())]
    if len(years) > 1:
        return no_table(
            "its columns are years. Head each with the day that its period ended, such as 2024-09-28."
        )
    kind = kind or _nearest_kind(places)
    if missing := [_AS_DOCUMENTED.get(name, name) for name in missing_fields(kind, places)]:
        needs = " and a ".join(map(repr, missing))
        fix = f"If one of them is that, pass --map {missing[0]}=HEADING."
        return no_table(
            f"{resemblance}to be read as {kind} it needs a {needs} column, and has {shown}. {fix}"
        )
    return no_table(f"it looks like a list of trades or of ratings ({shown}). If it is not, pass --kind.")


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
