"""This module reads the undated tables: companies, their symbols, and a tone lexicon."""

import polars as pl

from citedesk.ingest.currencies import read_currency
from citedesk.ingest.placing import placed_exchange, read_tickers
from citedesk.ingest.table_parser import TableParser
from citedesk.market.calendar import exchange_code

_KINDS = {"stock": "stock", "equity": "stock", "adr": "stock", "crypto": "crypto", "cryptocurrency": "crypto"}
_FUND = r"(?i)\b(?:index|et[fnpcv]s?|cef|funds?|mutualfund|fondo)\b"


def read_companies(parser: TableParser) -> dict[str, pl.DataFrame]:
    """Return each company's details, such as its name, industry, exchange and currency."""
    read_tickers(parser)
    _reference(parser)
    parser.texts("name", "sector", "industry", "exchange", "currency", "type")
    codes = {name: exchange_code(name) for name in parser.frame["exchange"].drop_nulls().unique()}
    code = pl.col("exchange").replace_strict(codes, default=None, return_dtype=pl.String)
    unknown = pl.col("exchange").is_not_null() & code.is_null()
    parser.flag(unknown, "an exchange with no calendar", "taken from the symbol's suffix or --market")
    read_currency(parser)
    parser.numbers("cik", "sic", "adr_ratio")
    known_code = pl.col("sic").is_between(100, 9999) & (pl.col("sic") % 1 == 0)
    parser.clear(["sic"], ~known_code, "an SIC code that is not of three or four digits")
    parser.clear(["adr_ratio"], pl.col("adr_ratio") <= 0, "a receipt for no shares")
    parser.flags("receipt")
    parser.set(
        receipt=pl.when(pl.col("type").str.to_lowercase() == "adr").then(True).otherwise("receipt"),
        exchange=pl.coalesce(code, placed_exchange(parser)),
        kind=security_kind(parser),
    )
    parser.keep_last(["symbol"], ["ref", "name"])
    return {"companies": parser.frame}


def security_kind(parser: TableParser) -> pl.Expr:
    """Return what the table says each security is. A fund is stored as an index, since neither is ranked."""
    types = [pl.col(name).cast(pl.String) for name in ("security_type", "type") if parser.has(name)]
    funds = [said.str.contains(_FUND) for said in types]
    if parser.has("etf"):
        funds.append(pl.col("etf").cast(pl.String).str.contains("(?i)^(?:1|t|y)"))
    # yfinance gives capital gains for funds alone.
    if parser.has("capital_gains") and parser.frame["symbol"].n_unique() == 1:
        funds.append(pl.col("capital_gains").is_not_null())
    stated = [
        said.str.to_lowercase().replace_strict(_KINDS, default=None, return_dtype=pl.String) for said in types
    ]
    return pl.coalesce(
        *(pl.when(fund).then(pl.lit("index")) for fund in funds), *stated, pl.lit(None, pl.String)
    )


def read_symbols(parser: TableParser) -> dict[str, pl.DataFrame]:
    """Return when each company held each symbol.

    The table lists either changes (old, new and perhaps a date) or each company id's symbols.
    """
    if parser.has("old_symbol"):
        new = parser.first_of("new_symbol", "symbol")
        read_tickers(parser, "old_symbol")
        read_tickers(parser, new)
        parser.days("ex_date" if parser.has("ex_date") else "date", into="day")
        changes = parser.frame.with_columns(ref=pl.format("{}>{}", "old_symbol", new))
        before = changes.select("ref", symbol="old_symbol", until=pl.col("day"))
        # With no date, the new symbol still has to sort as the later one.
        after = changes.select("ref", symbol=new, since=pl.col("day").fill_null(pl.date(1, 1, 2)))
        return {"symbols": pl.concat([before, after], how="diagonal")}
    read_tickers(parser)
    _reference(parser)
    parser.refuse(pl.col("ref").is_null(), "no company id")
    parser.days("since" if parser.has("since") else "period_start", into="since")
    parser.days("until" if parser.has("until") else "period_end", into="until")
    successor = pl.col("since").shift(-1).over("ref", order_by="since")
    parser.set(until=pl.coalesce(successor, pl.col("until") + pl.duration(days=1)))
    return {"symbols": parser.frame}


def read_lexicon(parser: TableParser) -> dict[str, pl.DataFrame]:
    """Return the positive and negative words.

    Each word has a category or, in Loughran and McDonald's layout, a year above zero under its list.
    """
    parser.texts("word", "list")
    if (parser.frame["list"] == "financiera").any():
        parser.refuse(pl.col("list").ne_missing("financiera"), "in a list other than 'financiera'")
    if parser.has("polarity"):
        label = pl.col("polarity").cast(pl.String).str.to_lowercase()
        positive, negative = label.str.contains(r"^(?:pos|\+?1)"), label.str.contains("^(?:neg|-1)")
    else:
        parser.numbers("positive", "negative")
        positive, negative = pl.col("positive") > 0, pl.col("negative") > 0
    parser.set(
        word=pl.col("word").str.to_lowercase(), polarity=pl.when(negative).then(-1).when(positive).then(1)
    )
    parser.refuse(pl.col("polarity").is_null() | pl.col("word").is_null(), "neither positive nor negative")
    return {"lexicon": parser.frame}


def _reference(parser: TableParser) -> None:
    if parser.has("id") and not parser.has("ref"):
        parser.set(ref=pl.col("id"))
    elif parser.has("cik") and parser.has(
        "since"
    ):  # without dates, two symbols of one filer are share classes
        parser.set(ref=pl.col("cik"))
    parser.texts("ref")
