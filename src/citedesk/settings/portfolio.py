"""These settings give the limits that a proposal keeps to, and say how its holdings are read."""

from typing import Literal

from pydantic import field_validator

from citedesk.market.symbols import normalize
from citedesk.records.base import Options, currency_code
from citedesk.settings.declaring import setting


class Limits(Options):
    """Limits are shares of the portfolio's value: 0.1 is 10%."""

    max_position: float = setting(0.10, "The largest weight of one stock.", flag="SHARE", ge=0, le=1)
    max_sector: float = setting(
        0.30,
        "The largest weight of one sector, long and short together. It skips stocks with no sector.",
        flag="SHARE",
        ge=0,
        le=4,
    )
    max_gross: float = setting(
        1.0, "The most that long and short positions may add up to.", flag="SHARE", ge=0, le=4
    )
    max_net: float = setting(
        1.0, "The most by which long and short positions may differ.", flag="SHARE", ge=0, le=4
    )
    max_turnover: float = setting(
        1.0, "The most that a proposal's trades may add up to.", flag="SHARE", ge=0, le=8
    )
    max_volume_share: float = setting(
        0.05, "The largest trade, as a share of the stock's median daily volume.", flag="SHARE", ge=0, le=1
    )
    max_volatility: float = setting(
        0.30, "The highest yearly volatility of the portfolio.", flag="SHARE", ge=0, le=3
    )
    long_only: bool = setting(True, "Propose no short positions.", flag="")
    restricted: tuple[str, ...] = setting((), "Tickers that are neither bought nor sold.", flag="LIST")

    @field_validator("restricted", mode="before")
    @classmethod
    def _symbols(cls, value: object) -> object:
        """An entry that could match nothing would restrict nothing."""
        entries = value.replace(",", " ").replace(";", " ").split() if isinstance(value, str) else value
        for entry in entries if isinstance(entries, list | tuple) else ():
            if not normalize(str(entry)):
                raise ValueError(f"{str(entry)[:40]!r} is not one symbol")
        return entries


class PortfolioOptions(Limits):
    """These settings apply to proposals."""

    decide: Literal["rule", "desk"] = setting(
        "rule",
        "Who decides whether a proposal buys, holds or sells each stock.",
        flag="WHO",
        manual="portfolio.md#the-risk-engine",
    )
    capital: float | None = setting(
        None, "The portfolio's value, if the holdings do not give it.", flag="AMOUNT", gt=0
    )
    decimal: Literal[".", ","] | None = setting(
        None, "The decimal mark of the holdings file, if its numbers are ambiguous.", flag="MARK"
    )
    currency: str | None = setting(
        None,
        "The portfolio's currency, such as EUR.",
        flag="CODE",
        default_in_words="the holdings' own",
        manual="portfolio.md#currencies",
    )
    ticker_map: dict[str, str] = setting(
        {}, "The ticker for each ISIN or broker's symbol in the holdings.", manual="portfolio.md#holdings"
    )

    @field_validator("currency")
    @classmethod
    def _currency_code(cls, code: str | None) -> str | None:
        """A portfolio is kept in a whole currency, never in pence."""
        return currency_code(code)
