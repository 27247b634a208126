"""This module settles the scale and the currency of statements, and says what it took."""

import math
import re

import polars as pl

from citedesk.ingest.currencies import read_currency
from citedesk.ingest.questions import unclear
from citedesk.ingest.table_parser import TableParser
from citedesk.market.statement_items import PER_SHARE, SHARE_COUNTS
from citedesk.text.formatting import whole_currency
from citedesk.text.tabular.notes import heading_scale

_SCALE_NAMES = {1.0: "units", 1e3: "thousands", 1e6: "millions", 1e9: "billions"}
_MOST_SHARES = 5e10
"""Very few companies have more shares than this, so a count that a scale takes past it was in units."""
_FEWEST_SHARES = 50_000
_IN_HUNDREDTHS = (
    r"(?i)[(\[,]\s*(?:p|c|¢|gbx|(?-i:GBp))\s*(?:[)\]]|$)|\b(?:pence|cents|c[eé]ntimos|centavos)\b"
)
_STATEMENT = ("symbol", "period_start", "period_end", "known_at", "day", "member")
"""The items of one statement may be on several rows, which have these in common."""


def set_currency(parser: TableParser, items: tuple[str, ...]) -> None:
    """Set each row's currency from the file or the vendor's layout, or else from `--currency`.

    The flag may be meant for prices in the same import, so it never overrules the file, and never means pence.
    """
    read_currency(parser, *items, "value")
    if stated := parser.frame["currency"].cast(pl.String).drop_nulls().unique().sort().to_list():
        parser.assume("currency", ", ".join(stated), parser.currency_source, "--map currency=HEADING")
    if not parser.frame["currency"].has_nulls():
        return
    if parser.options.currency:
        code = whole_currency(parser.options.currency)[0]
        parser.set(currency=pl.col("currency").cast(pl.String).fill_null(code))
        parser.assume("currency", code, "you gave it", "--currency")
    else:
        parser.assume("currency", "that of the stock's prices", "the file names none", "--currency")


def apply_scale(parser: TableParser, items: tuple[str, ...]) -> None:
    """Multiply amounts and share counts, and never figures per share, by the scale that they are given in."""
    scaled = [name for name in items if name not in PER_SHARE]
    if "kind" in parser.raw.implied:  # a vendor's reply is in units, whatever the files beside it are in
        return
    _convert_hundredths(parser, [name for name in items if name in PER_SHARE])
    if scale := parser.options.multiplier:
        _multiply(parser, [name for name in scaled if name not in SHARE_COUNTS], scale)
        parser.assume("scale", _name(scale), "you gave it", "--scale")
        _scale_counts(parser, scale)
    elif not _apply_written_scales(parser, scaled):
        _apply_usual_scale(parser, scaled)


def _convert_hundredths(parser: TableParser, names: list[str]) -> None:
    """Turn figures per share that are in pence or cents, as "EPS (p)" is, into the statements' currency."""
    parser.texts("unit", "label")
    row_says_so = pl.concat_str("label", "unit", separator=", ", ignore_nulls=True).str.contains(
        _IN_HUNDREDTHS
    )
    for name in names:
        heading_says_so = name in parser.places and bool(re.search(_IN_HUNDREDTHS, parser.heading(name)))
        in_hundredths = pl.col(name).is_not_null() & (row_says_so | heading_says_so)
        parser.flag(in_hundredths, "a figure per share in pence or cents", "divided by 100")
        parser.set(**{name: pl.when(in_hundredths).then(pl.col(name) / 100).otherwise(name)})


def _apply_usual_scale(parser: TableParser, scaled: list[str]) -> None:
    """Apply the vendor's scale to a file that names none. With no vendor's either, it is in units."""
    if scale := parser.conventions.scale:
        _multiply(parser, scaled, scale)
        parser.assume("scale", _name(scale), parser.by_convention, "--scale")
    else:
        _refuse_unstated_scale(parser)
        why = "the file names no scale"
        if 0 < (parser.frame.select(pl.col("shares_diluted").median()).item() or 0) < _FEWEST_SHARES:
            why += ". Check this: its share counts are too small for a listed company"
        parser.assume("scale", "units", why, "--scale")


def of_statement(item: str) -> pl.Expr:
    """Return an item's value on every row of its statement."""
    return pl.col(item).max().over(_STATEMENT)


def count_against_earnings() -> pl.Expr:
    """Return each share count over the one that its statement's net income ÷ EPS implies."""
    income, eps = of_statement("net_income"), of_statement("eps_diluted")
    implied = pl.when(eps.abs() >= 0.05).then(income / eps)
    return pl.when(implied > 0).then(pl.col("shares_diluted") / implied)


def _apply_written_scales(parser: TableParser, names: list[str]) -> bool:
    """Honour "in millions" in a `unit` column, an item's name or the title. Return whether there was any."""
    parser.texts("unit", "label")
    units = {
        unit: heading_scale(f"in {unit}") or heading_scale(unit)
        for unit in parser.frame["unit"].drop_nulls().unique()
    }
    labels = {label: heading_scale(label) for label in parser.frame["label"].drop_nulls().unique()}
    by_row = pl.coalesce(
        pl.col(column).replace_strict(scales, default=None, return_dtype=pl.Float64)
        for column, scales in (("label", labels), ("unit", units))
    )
    found = {*units.values(), *labels.values()}
    general, *exception = re.split(r"except|excepto|salvo", parser.raw.title, maxsplit=1, flags=re.I)
    for name in names:
        column = "value" if "metric" in parser.places else name
        if column in parser.places:
            heading = parser.heading(column)
            # "In millions, except shares, which are in thousands"
            apart = name in SHARE_COUNTS and re.search(
                r"(?<!per.)share|(?<!por )acci", "".join(exception), re.I
            )
            scale = heading_scale(heading) or heading_scale(exception[0] if apart else general)
            parser.set(**{name: pl.col(name) * pl.coalesce(by_row, scale or 1.0)})
            if scale:
                found.add(scale)
                parser.remark(f"a scale is given for {heading!r}", f"multiplied by {scale:,.0f}")
    if written := sorted(filter(None, found)):
        parser.assume("scale", ", ".join(map(_name, written)), "the file says so", "--scale")
    return bool(written)


def _scale_counts(parser: TableParser, scale: float) -> None:
    """Scale the share counts to agree with net income ÷ EPS, or else like the amounts if that is possible."""
    names = list(filter(parser.has, SHARE_COUNTS))
    usual = parser.frame.select(pl.coalesce(names).median()).item()
    if usual is None:
        return
    if ratio := _usual_count_ratio(parser):
        own, why = max(1000.0 ** round(-math.log10(ratio) / 3), 1.0), "net income ÷ EPS"
    elif usual * scale > _MOST_SHARES:
        own, why = 1.0, f"in {_name(scale)} they would be too many"
    else:
        own, why = scale, "that of the amounts"
    _multiply(parser, names, own)
    parser.assume("scale of share counts", _name(own), why, "--scale")


def _refuse_unstated_scale(parser: TableParser) -> None:
    """Stop if the share counts and EPS show that the amounts are in thousands, millions or billions."""
    ratio = _usual_count_ratio(parser)
    for scale in (1e3, 1e6, 1e9):
        if ratio and 1 / 1.5 < ratio / scale < 1.5:
            cause = f"shares × EPS is {scale:,.0f} times its net income, so its amounts seem to be in {_name(scale)}"
            fix = f"Pass --scale {_name(scale)}, or --scale units if they are not."
            raise unclear("ambiguous_numbers", cause, fix, "scale")


def _usual_count_ratio(parser: TableParser) -> float | None:
    ratio: float | None = parser.frame.select(count_against_earnings().median()).item()
    return ratio if ratio and ratio > 0 else None


def _multiply(parser: TableParser, names: list[str], scale: float) -> None:
    parser.set(**{name: pl.col(name) * scale for name in names})


def _name(scale: float) -> str:
    return _SCALE_NAMES.get(scale, f"{scale:,.0f}")
