from pydantic import Field, field_validator

from citedesk.market.symbols import normalize
from citedesk.records.base import Options


class Limits(Options):
    """Shares of the book's value: 0.1 is 10%."""

    max_position: float = Field(0.10, ge=0, le=1)
    max_sector: float = Field(0.30, ge=0, le=4)
    """Long and short together. A stock with no sector is in none."""
    max_gross: float = Field(1.0, ge=0, le=4)
    max_net: float = Field(1.0, ge=0, le=4)
    max_turnover: float = Field(1.0, ge=0, le=8)
    max_volume_share: float = Field(0.05, ge=0, le=1)
    """A trade, as a share of the stock's median daily volume."""
    max_volatility: float = Field(0.30, ge=0, le=3)
    """The book's, a year."""
    long_only: bool = True
    restricted: tuple[str, ...] = ()
    """Tickers that are neither bought nor sold."""

    @field_validator("restricted", mode="before")
    @classmethod
    def _symbols(cls, value: object) -> object:
        """An entry that could match nothing would restrict nothing."""
        entries = value.replace(",", " ").replace(";", " ").split() if isinstance(value, str) else value
        for entry in entries if isinstance(entries, list | tuple) else ():
            if not normalize(str(entry)):
                raise ValueError(f"{str(entry)[:40]!r} is not one symbol")
        return entries
