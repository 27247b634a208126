"""This module reads news stories and social posts."""

import hashlib

import polars as pl

from citedesk.ingest.headers import WHEN
from citedesk.ingest.moments import read_moments
from citedesk.ingest.naming import ticker_in
from citedesk.ingest.placing import normalized, on_market, read_tickers
from citedesk.ingest.table_parser import TableParser
from citedesk.market.schema import MOST_CASHTAGS
from citedesk.market.symbols import MARKET, normalize

_CASHTAG = r"\B\$(?:[A-Za-z]{1,6}(?:[./-][A-Za-z]\b|\.[A-Z]{2}\b|-USD\b)?|\d{4,6}\.[A-Z]{1,2})\b"
_LISTED_AS = r"\((?:NASDAQ|NYSE|Nasdaq|AMEX)\s?:\s?[A-Z.]{1,6}\)|\B\$[A-Z]{1,5}\b"
_MOST_TICKERS = 100
"""A story is stored once for each ticker, and one that names more than this is about none of them."""
_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'", "&nbsp;": " "}


def read_news(parser: TableParser) -> dict[str, pl.DataFrame]:
    """Return a row for each company that a story is about. A story with no ticker is market-wide."""
    if parser.has("text") and not parser.has("body"):
        parser.set(body=pl.col("text"))
    parser.texts("id", "headline", "body", "publisher", "url")
    parser.refuse(pl.col("headline").is_null(), "no headline")
    _date(parser)
    parser.set(**{name: _without_html(parser.frame[name]) for name in ("headline", "body")})
    _identify(parser, "headline")
    if parser.has("symbol"):  # one story can name several
        listed = isinstance(parser.frame["symbol"].dtype, pl.List)
        text = pl.col("symbol").cast(pl.String)
        if listed or parser.frame.select(text.str.contains(r"[,;|\[/]").any()).item():
            several = (
                text.str.replace(r"(?i)^n/a$", "")
                .str.replace_all(r"/(\w\w)", ",${1}")
                .str.replace_all(r"[\[\]'\"]", "")
                .str.replace_all(r"\s*[,;|]\s*", ",")
                .str.split(",")
            )
            parser.set(symbol=pl.col("symbol") if listed else several)
            crowded = pl.col("symbol").list.len() > _MOST_TICKERS
            parser.flag(crowded, f"a story with over {_MOST_TICKERS} tickers", f"filed under {MARKET}")
            parser.set(
                symbol=pl.when(crowded)
                .then(pl.lit([MARKET]))
                .otherwise(pl.col("symbol").cast(pl.List(pl.String)))
            )
            parser.frame = parser.frame.explode("symbol", empty_as_null=True)
            parser.set(symbol=text.replace("", None))
    read_tickers(parser, otherwise=MARKET)
    parser.drop_repeats(["symbol", "known_at", "day", "id", "headline", "body", "publisher", "url"])
    _file_under_named(parser)
    return {"news": parser.frame}


def read_posts(parser: TableParser) -> dict[str, pl.DataFrame]:
    """Return a row for each company that a post names. A post with too many cashtags is kept under its first."""
    parts = [name for name in ("headline", "text" if parser.has("text") else "body") if parser.has(name)]
    parser.set(text=pl.concat_str(parts, separator="\n", ignore_nulls=True).replace("", None))
    parser.texts("id", "text", "symbol")
    parser.refuse(pl.col("text").is_null(), "no text")
    _date(parser)
    parser.numbers("account_age_days")
    parser.set(text=pl.col("text").str.replace_many(_ENTITIES))
    _identify(parser, "text")
    parser.drop_repeats(["symbol", "known_at", "day", "id", "text", "account_age_days"])
    given = (
        parser.options.ticker
        or parser.raw.implied.get("ticker")
        or ticker_in(parser.name, capitals_only=True)
    )
    cashtags = pl.col("text").str.extract_all(_CASHTAG)
    fallback = pl.concat_list(pl.col("symbol").fill_null(normalize(given or "") or ""))
    parser.set(symbol=pl.when(cashtags.list.len() > 0).then(cashtags).otherwise(fallback))
    parser.frame = parser.frame.with_row_index("post").explode("symbol", empty_as_null=True)
    parser.set(symbol=on_market(normalized(parser.frame["symbol"]), parser.options.market))
    parser.needs_ticker = parser.frame["symbol"].has_nulls()
    parser.refuse(pl.col("symbol").is_null(), "no cashtag and no ticker (--ticker gives one)")
    rows = parser.frame.unique(["post", "symbol"], keep="first", maintain_order=True).with_columns(
        tags=pl.len().over("post").clip(upper_bound=1000), first_tag=pl.col("post").is_first_distinct()
    )
    return {"posts": rows.filter(pl.col("first_tag") | (pl.col("tags") <= MOST_CASHTAGS))}


def _file_under_named(parser: TableParser) -> None:
    """File a market-wide story under each company that it names, as in "(NASDAQ: AAPL)", as well."""
    general = parser.frame.filter(pl.col("symbol") == MARKET)
    tickers = pl.concat_str("headline", "body", separator=" ", ignore_nulls=True).str.extract_all(_LISTED_AS)
    named = general.with_columns(symbol=tickers.list.unique()).filter(
        pl.col("symbol").list.len().is_between(1, MOST_CASHTAGS)
    )
    if len(named):
        named = named.explode("symbol", empty_as_null=True)
        named = named.with_columns(
            symbol=normalized(named["symbol"].str.strip_chars("()").str.replace(" ", ""))
        )
        parser.frame = pl.concat([parser.frame, named.drop_nulls("symbol")])


def _without_html(texts: pl.Series) -> pl.Series:
    """Remove formatting tags only. Anything else in angle brackets is the user's text, and stays."""
    if not texts.str.contains("[<&]").any():
        return texts
    bare = texts.str.replace_all(r"</?(?:a|b|i|em|strong|span|img)(?:\s[^<>]*)?/?>", "")
    return (
        bare.str.replace_all(r"\s*</?(?:p|br|div)\s?/?>\s*", " ")
        .str.replace_many(_ENTITIES)
        .str.strip_chars()
    )


def _date(parser: TableParser) -> None:
    read_moments(parser, parser.first_of(*WHEN))
    parser.refuse(pl.col("known_at").is_null() & pl.col("day").is_null(), "no date")
    parser.flag(pl.col("day").is_not_null(), "a date with no time", "taken as known at the end of that day")


def _identify(parser: TableParser, text: str) -> None:
    """Give a row with no id one that depends on its content alone."""
    missing = parser.frame["id"].is_null()
    keys = parser.frame.filter(missing).select(
        pl.concat_str(pl.col("known_at").dt.epoch(), "day", text, ignore_nulls=True)
    )
    if len(keys):
        digests = [hashlib.blake2s(key.encode(), digest_size=6).hexdigest() for key in keys.to_series()]
        parser.set(id=parser.frame["id"].scatter(missing.arg_true(), digests))
