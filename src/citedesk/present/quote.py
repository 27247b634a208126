"""This module lays out a quote as a table, for the terminal."""

from datetime import timedelta

from citedesk.i18n import Phrase
from citedesk.present.cells import Table, cell, count_cell
from citedesk.records.lab import Quote


def quote_table(quote: Quote) -> Table:
    """Return what a real model's work is expected to take, and the most that it can."""
    rows = [
        [
            name,
            count_cell(effort.calls),
            count_cell(effort.input_tokens),
            count_cell(effort.output_tokens),
            cell(effort.cost_usd, ",.2f"),
            str(timedelta(seconds=effort.seconds)),
        ]
        for name, effort in [(Phrase("expected"), quote.expected), (Phrase("ceiling"), quote.ceiling)]
    ]
    notes = []
    if quote.depth == "full":
        notes.append(Phrase("The desk would run at full depth."))
    elif quote.depth == "quick":
        notes.append(Phrase("The desk would run at quick depth."))
    if quote.why_quick:
        notes.append(Phrase.from_stored(quote.why_quick))
    notes.append(
        Phrase("The expected figures allow for no redrafts, and for thinking only if it is the default.")
    )
    if quote.ceiling.calls:
        notes.append(
            Phrase(
                "The ceiling is the worst case with no cap, in which every answer is as long as it may be and "
                "every draft is sent back. A lower cap still holds: the run stops before any call that could "
                "pass it."
            )
        )
    if quote.batch_stages:
        notes.append(
            Phrase(
                "Prices are those of batches. There are {stages} stages, one after another, and more for "
                "redrafts. Each is taken to last an hour, and can last a day.",
                stages=quote.batch_stages,
            )
        )
    if quote.sampled:
        notes.append(Phrase("The figures are scaled from a sample of the decisions."))
    title = Phrase.plural(
        "{count:,} decision by {model}, {cached:,} cached",
        "{count:,} decisions by {model}, of which {cached:,} are cached",
        quote.decisions,
        model=quote.model,
        cached=quote.cached,
    )
    columns: list[str] = [
        "",
        Phrase("calls"),
        Phrase("tokens in"),
        Phrase("tokens out"),
        "USD",
        Phrase("time"),
    ]
    return Table(title, columns, rows, Phrase.joined(" ", notes))
