"""These commands search documents and stories, and show a passage in its context."""

import re
from typing import TYPE_CHECKING, Annotated

import typer

from citedesk.cli.flags import AsOfFlag, JsonFlag, open_workspace
from citedesk.cli.output import console, print_json, say, table

if TYPE_CHECKING:
    from rich.console import Console

    from citedesk import Passage, SearchResults

_INDENT, _WIDEST = "   ", 120
_SHORTEST_MARKED = 4


def search(
    context: typer.Context,
    query: Annotated[str, typer.Argument(metavar="QUERY", help='Words or a question. "Quote" a phrase.')],
    ticker: Annotated[
        str | None,
        typer.Option(
            "--ticker", metavar="TICKER", help="Only this stock. Default: any that the query names, or all."
        ),
    ] = None,
    document: Annotated[str | None, typer.Option(metavar="FILE_NAME", help="Only this document.")] = None,
    form: Annotated[
        str | None,
        typer.Option(
            "--form", metavar="FORM", help="Only a form such as 10-K, or release, transcript, note or story."
        ),
    ] = None,
    section: Annotated[
        str | None,
        typer.Option(metavar="ITEM", help="Only an item such as 1A, or business, risks, mda or legal."),
    ] = None,
    limit: Annotated[int, typer.Option(metavar="N", help="How many passages.")] = 5,
    as_of: AsOfFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Find passages of filings, calls, notes and stories."""
    found = open_workspace(context).search(
        query, ticker, as_of, document=document, form=form, section=section, limit=limit
    )
    if as_json:
        print_json(found.to_json())
        return
    out = console()
    for rank, result in enumerate(found.results, 1):
        _show_source(out, result, f"{rank}. ")
        _show_text(out, result, query=found.query)
    say("\n".join([_summary(found), *found.notes]), stderr=True)


def passage(
    context: typer.Context,
    passage_id: Annotated[
        str, typer.Argument(metavar="ID", help="An id from a search or from the evidence.")
    ],
    around: Annotated[int, typer.Option(metavar="N", help="How many passages to show on each side.")] = 1,
    as_of: AsOfFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Read a passage with those around it."""
    found = open_workspace(context).passage(passage_id, as_of, around=around)
    if as_json:
        print_json(found.to_json())
        return
    out = console()
    _show_source(out, found.passage)
    for one in (*found.before, found.passage, *found.after):
        _show_text(out, one, style="" if one is found.passage else "dim")


def _summary(found: "SearchResults") -> str:
    documents = "1 document" if found.documents_searched == 1 else f"{found.documents_searched:,} documents"
    stories = "1 story" if found.stories_searched == 1 else f"{found.stories_searched:,} stories"
    searched = f"{documents} and {stories} known by {found.cutoff:%Y-%m-%d %H:%M} UTC."
    if found.results:
        return f"Searched {searched} `citedesk passage ID` shows more around a result."
    return f"Nothing was found in {searched}"


def _show_source(out: "Console", passage: "Passage", number: str = "") -> None:
    parts = (passage.ticker, passage.form, passage.document, f"known {passage.known_at:%Y-%m-%d %H:%M} UTC")
    out.print(number + " · ".join(filter(None, parts)), style="bold")


def _show_text(out: "Console", passage: "Passage", *, query: str = "", style: str = "") -> None:
    """Print a passage under its id, with the query's longer words marked and a table's cells in columns."""
    from rich.text import Text

    from citedesk.text.formatting import one_line

    place = "" if passage.text.startswith(passage.place) else one_line(passage.place, 160)
    out.print(f"{_INDENT}[{passage.id}] {place}".rstrip(), style="dim")
    openings = sorted({word[:6] for word in re.findall(r"\w+", query) if len(word) >= _SHORTEST_MARKED})
    for block in passage.blocks:
        if isinstance(block, list):
            _show_rows(out, block, style)
            continue
        text = Text(block, style)
        if openings:
            text.highlight_regex(rf"(?i)\b(?:{'|'.join(openings)})\w*", "cyan")
        for part in text.wrap(out, min(out.width, _WIDEST) - len(_INDENT)):
            part.rstrip()
            out.print(Text(_INDENT) + part)
    out.print()


def _show_rows(out: "Console", rows: list[list[str]], style: str) -> None:
    from rich.padding import Padding

    columns = table("|>" * (max(map(len, rows)) - 1), rows)
    out.print(
        Padding(columns, (0, 0, 0, len(_INDENT)), expand=False), style=style, width=min(out.width, _WIDEST)
    )
