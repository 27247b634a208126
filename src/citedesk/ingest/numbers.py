"""This module parses columns of numbers, however they are written."""

from collections.abc import Iterable

import polars as pl

_SUFFIXES = {"": 1.0, "K": 1e3, "M": 1e6, "MM": 1e6, "B": 1e9, "BN": 1e9, "T": 1e12, "%": 0.01}
_NOISE = r"[\s'’$€£¥₹]|US\$|USD|EUR|GBP"
# A mark is surely decimal unless exactly three digits follow it; it surely is not when it comes twice.
_SURELY = {
    ".": r"\.(?:\d{1,2}|\d{4,})(?:\D|$)|(?:\d{4}|^\D*0)\.\d|,\d{3}[,.]\d",
    ",": r",(?:\d{1,2}|\d{4,})(?:[^\d,]|$)|(?:\d{4}|^\D*0),\d|\.\d{3}[,.]\d",
}


def decimal_mark(columns: Iterable[pl.Series]) -> str | None:
    """Return the decimal mark that most of the unambiguous cells use, or None in a tie."""
    texts = [column for column in columns if column.dtype == pl.String]
    votes = {
        mark: sum(text.str.contains(pattern).sum() for text in texts) for mark, pattern in _SURELY.items()
    }
    return None if votes["."] == votes[","] else max(votes, key=lambda mark: votes[mark])


def parse_numbers(column: pl.Series, decimal: str) -> pl.Series:
    """Return the cells as floats, with null for one that is not a finite number under this decimal mark."""
    if column.dtype.is_numeric():
        values = column.cast(pl.Float64)
    else:
        text = column.cast(pl.String)
        values = text.cast(pl.Float64, strict=False)
        if decimal != "." or values.null_count() > text.null_count():
            values = _spelt_out(text, decimal)
    return values.set(~values.is_finite().fill_null(True), None)


def _spelt_out(text: pl.Series, decimal: str) -> pl.Series:
    group = "," if decimal == "." else "."
    digits = rf"(?:\d{{1,3}}(?:[{group}]\d{{2}})*(?:[{group}]\d{{3}})+|\d*)(?:[{decimal}]\d*)?(?:E[-+]?\d+)?"
    parts = (
        text.str.normalize("NFKC")
        .str.replace(r"(\d) ?(?:p|GBp|GBX)$", "${1}")
        .str.to_uppercase()
        .str.replace_all(_NOISE, "")
        .str.extract_groups(
            rf"^(?P<a>[-−–(]|\+?)(?P<digits>{digits})(?P<suffix>MM|BN|[KMBT%]?)(?P<z>[-−)]?)$"
        )
        .struct.unnest()
    )
    size = pl.col("digits").str.replace_all(group, "", literal=True).str.replace(",", ".", literal=True)
    negative = (pl.col("a").str.strip_chars("+") + pl.col("z")) != ""
    scale = pl.col("suffix").replace_strict(_SUFFIXES, default=None, return_dtype=pl.Float64)
    value = size.cast(pl.Float64, strict=False) * scale * pl.when(negative).then(-1).otherwise(1)
    return parts.select(pl.when(scale == 1).then(value).otherwise(value.round_sig_figs(14))).to_series()
