"""This module reads the `screen` tool's result as facts, each with its company."""

from collections.abc import Iterator

from citedesk.agent.sources.companies import Companies
from citedesk.agent.sources.source import Source, ToolResult, dated, new_fact
from citedesk.agent.sources.texts import note_source
from citedesk.catalog import CATALOG, topic_of
from citedesk.records.screen import Screen


def screen_sources(result: ToolResult, companies: Companies) -> Iterator[Source]:
    """A formula's column and the notes can hold numbers that the model typed, so only facts and counts are sources."""
    screen = Screen.model_validate(result.data)
    for stock in screen.stocks:
        ticker = companies.symbol(stock.ticker, stock.name)
        for column in screen.columns:
            cell = stock.values.get(column.id)
            if cell and cell.period and isinstance(cell.value, float):
                topic = topic_of(column.id) if column.id in CATALOG else "news"
                fact = new_fact(
                    column.id, column.name, cell.value, cell.unit, cell.period, cell.source or "", topic
                )
                yield dated(fact.model_copy(update={"known_at": cell.known_at}), ticker)
        yield from (note_source(text, ticker) for text in stock.warnings)
    for key, label, count in (
        ("stocks_screened", "Stocks screened", screen.screened),
        ("stocks_matched", "Stocks that match", screen.matched),
        ("stocks_rejected", "Stocks that do not match", screen.rejected),
        ("stocks_left_out", "Stocks left out", screen.undecided),
    ):
        yield dated(new_fact(key, label, count, "count", screen.as_of), "", short=False)
