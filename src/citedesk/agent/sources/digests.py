"""This module reads the `digest` tool's result as sources."""

from collections.abc import Iterator

from citedesk.agent.sources.companies import Companies
from citedesk.agent.sources.source import Source, ToolResult, dated, new_fact
from citedesk.records.digest_page import DigestPage


def digest_sources(result: ToolResult, companies: Companies) -> Iterator[Source]:
    """Yield each stock's reasons and returns, and the counts. A problem can repeat the model's words, so it is none."""
    page = DigestPage.model_validate(result.data)
    for stock in page.items:
        ticker = companies.symbol(stock.ticker, stock.name)
        for reason in stock.reasons:
            day = reason.day or page.as_of
            yield Source(
                f"{reason.code}_d{day:%Y%m%d}",
                ticker,
                text="\n\n".join([reason.text, *reason.sources, f"Dated {day}."]),
                label=reason.text,
                day=day,
                quotation=reason.text,
            )
        period = f"{companies.day_of(page.since, ticker)}/{page.as_of}"
        for key, label, value in (
            ("stock_return", "Stock's return over the digest's period", stock.period_return),
            ("market_return", "Market's return over the digest's period", stock.market_return),
        ):
            if value is not None:
                yield dated(new_fact(key, label, value, "%", period), ticker, short=False)
    for key, label, count in (
        ("stocks_pressing", "Stocks that need attention", page.total),
        ("stocks_quiet", "Quiet stocks", page.quiet),
        ("stocks_covered", "Stocks covered", page.total + page.quiet),
    ):
        yield dated(new_fact(key, label, count, "count", page.as_of), "", short=False)
