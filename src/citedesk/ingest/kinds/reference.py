"""Tables with no time of their own: companies, their symbols, and a tone lexicon."""

import polars as pl

from citedesk.ingest.sheet import Sheet
from citedesk.market.calendar import exchange_code

_KINDS = {"stock": "stock", "equity": "stock", "index": "index", "etf": "index", "crypto": "crypto", "adr": "stock",
          "mutualfund": "index", "cryptocurrency": "crypto"}  # fmt: skip


def read_companies(sheet: Sheet) -> dict[str, pl.DataFrame]:
    sheet.symbols()
    _reference(sheet)
    sheet.texts("name", "sector", "exchange", "currency", "type")
    codes = {name: exchange_code(name) for name in sheet.frame["exchange"].drop_nulls().unique()}
    code = pl.col("exchange").replace_strict(codes, default=None, return_dtype=pl.String)
    unknown = pl.col("exchange").is_not_null() & code.is_null()
    sheet.flag(unknown, "an exchange with no calendar", "taken from the symbol's suffix, or New York")
    sheet.currency()
    sheet.numbers("cik", "adr_ratio")
    sheet.clear(["adr_ratio"], pl.col("adr_ratio") <= 0, "a receipt for no shares")
    sheet.flags("receipt")
    sheet.set(
        receipt=pl.when(pl.col("type").str.to_lowercase() == "adr").then(True).otherwise("receipt"),
        exchange=code,
        kind=pl.col("type").str.to_lowercase().replace_strict(_KINDS, default=None, return_dtype=pl.String),
    )
    sheet.keep_last(["symbol"], ["ref", "name"])
    return {"companies": sheet.frame}


def read_symbols(sheet: Sheet) -> dict[str, pl.DataFrame]:
    """Either changes (old, new and perhaps a date), or each company id's symbols with optional dates."""
    if sheet.has("old_symbol"):
        new = sheet.first_of("new_symbol", "symbol")
        sheet.symbols("old_symbol")
        sheet.symbols(new)
        sheet.days("ex_date" if sheet.has("ex_date") else "date", into="day")
        changes = sheet.frame.with_columns(ref=pl.format("{}>{}", "old_symbol", new))
        before = changes.select("ref", symbol="old_symbol", until=pl.col("day"))
        # With no date, the new symbol still has to sort as the later one.
        after = changes.select("ref", symbol=new, since=pl.col("day").fill_null(pl.date(1, 1, 2)))
        return {"symbols": pl.concat([before, after], how="diagonal")}
    sheet.symbols()
    _reference(sheet)
    sheet.refuse(pl.col("ref").is_null(), "no company id")
    sheet.days("since" if sheet.has("since") else "period_start", into="since")
    sheet.days("until" if sheet.has("until") else "period_end", into="until")
    successor = pl.col("since").shift(-1).over("ref", order_by="since")
    sheet.set(until=pl.coalesce(successor, pl.col("until") + pl.duration(days=1)))
    return {"symbols": sheet.frame}


def read_lexicon(sheet: Sheet) -> dict[str, pl.DataFrame]:
    """Words with a category, or Loughran and McDonald's layout: a year above zero under each list."""
    sheet.texts("word", "list")
    if (sheet.frame["list"] == "financiera").any():
        sheet.refuse(pl.col("list").ne_missing("financiera"), "in a list other than 'financiera'")
    if sheet.has("polarity"):
        label = pl.col("polarity").cast(pl.String).str.to_lowercase()
        positive, negative = label.str.contains(r"^(?:pos|\+?1)"), label.str.contains("^(?:neg|-1)")
    else:
        sheet.numbers("positive", "negative")
        positive, negative = pl.col("positive") > 0, pl.col("negative") > 0
    sheet.set(
        word=pl.col("word").str.to_lowercase(), polarity=pl.when(negative).then(-1).when(positive).then(1)
    )
    sheet.refuse(pl.col("polarity").is_null() | pl.col("word").is_null(), "neither positive nor negative")
    return {"lexicon": sheet.frame}


def _reference(sheet: Sheet) -> None:
    if sheet.has("id") and not sheet.has("ref"):
        sheet.set(ref=pl.col("id"))
    elif sheet.has("cik") and sheet.has("since"):  # without dates, two symbols of one filer are share classes
        sheet.set(ref=pl.col("cik"))
    sheet.texts("ref")
