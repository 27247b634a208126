"""This module holds the options with which a user settles how a file is read."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from citedesk.errors import CitedeskError
from citedesk.ingest.headers import KINDS, field_of
from citedesk.market.calendar import market_named
from citedesk.market.schema import BASES
from citedesk.market.symbols import normalize
from citedesk.text.decoding import codec_named
from citedesk.text.formatting import HUNDREDTHS

HUNDREDTH_SPELLINGS = {"GBX": "GBp", "PENCE": "GBp", "ZAC": "ZAc", "ZAX": "ZAc"}
"""These are other names, in capitals, for the units that are a hundredth of a currency."""
_SCALES = {
    "unit": 1.0,
    "one": 1.0,
    "thousand": 1e3,
    "lakh": 1e5,
    "million": 1e6,
    "crore": 1e7,
    "billion": 1e9,
}
DOCUMENTS_KIND = "documents"
CHOICES = {
    "kind": (*KINDS, DOCUMENTS_KIND),
    "basis": BASES,
    "date_order": ("dmy", "mdy"),
    "decimal": (".", ","),
}


@dataclass(frozen=True)
class ImportOptions:
    """These options override what an import would work out for itself. Each is checked when it is given."""

    kind: str | None = None
    ticker: str | None = None
    filed: str | date | None = None
    """A document became known at this time, or at the end of this day."""
    form: str | None = None
    tz: str | None = None
    """Times that name no zone are taken to be in this one."""
    basis: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    market: str | None = None
    """Symbols that name no market trade on this one, such as `NSE` or `XLON`."""
    currency: str | None = None
    """This is a code such as `GBP`, or `GBp` for pence."""
    scale: str | float | None = None
    """Statements' amounts are counted in this, such as `millions` or 1000. `multiplier` gives it as a number."""
    encoding: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """This maps a field to the heading that holds it, or to "" if no column does."""

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) is not None and value not in choices:
                flag, allowed = name.replace("_", "-"), ", ".join(map(repr, choices))
                raise CitedeskError("bad_option", f"--{flag} cannot be {value!r}. Use one of {allowed}.")
        object.__setattr__(self, "columns", dict(_by_field(*pair) for pair in self.columns.items()))
        if self.ticker is not None and normalize(self.ticker) is None:
            raise CitedeskError(
                "bad_option", f"--ticker {self.ticker!r} is not a symbol such as AAPL or BRK.B."
            )
        try:
            ZoneInfo(self.tz or "UTC")
        except (ZoneInfoNotFoundError, ValueError, OSError):
            message = f"--tz {self.tz!r} is not a time zone. Use a name such as UTC or America/New_York."
            raise CitedeskError("bad_option", message) from None
        if self.market is not None and market_named(self.market) is None:
            fix = "Use an exchange's name or code, such as NYSE, LSE, NSE or XETR, or a suffix such as .L."
            raise CitedeskError("bad_option", f"--market {self.market!r} is not a known market. {fix}")
        if self.currency is not None:
            object.__setattr__(self, "currency", _currency_code(self.currency))
        if self.scale is not None:
            _multiplier(self.scale)
        if self.encoding is not None:
            codec_named(self.encoding)

    @property
    def multiplier(self) -> float | None:
        """Return the number that `scale` stands for, if it was given."""
        return None if self.scale is None else _multiplier(self.scale)


def _multiplier(scale: str | float) -> float:
    word = str(scale).strip().lower()
    try:
        number = _SCALES.get(word.removesuffix("s")) or float(word.replace(",", ""))
    except ValueError:
        number = math.nan
    if not (number >= 1 and math.log10(number).is_integer()):
        fix = "Use units, thousands, millions, billions, or a power of ten such as 1000."
        raise CitedeskError("bad_option", f"--scale cannot be {scale!r}. {fix}")
    return number


def _currency_code(text: str) -> str:
    text = text.strip()
    code = text if text in HUNDREDTHS else HUNDREDTH_SPELLINGS.get(text.upper(), text.upper())
    if not re.fullmatch("[A-Za-z]{3}", code):
        fix = "Use a code such as USD or GBP, or GBp for pence."
        raise CitedeskError("bad_option", f"--currency cannot be {text!r}. {fix}")
    return code


def _by_field(name: str, heading: str) -> tuple[str, str]:
    """Return a `--map` pair as a field and a heading, whichever way round the user wrote it."""
    for one, other in ((name, heading), (heading, name)):
        if found := field_of(one):
            return found[0], other
    message = f"--map {name}={heading} names no field. Write FIELD=HEADING, as in --map close=Settle."
    raise CitedeskError("bad_option", message)
