"""News stories and social posts."""

import hashlib

import polars as pl

from citedesk.ingest.headers import WHEN
from citedesk.ingest.naming import ticker_in
from citedesk.ingest.sheet import Sheet, normalized
from citedesk.market.schema import MOST_CASHTAGS
from citedesk.market.symbols import MARKET, normalize

_CASHTAG = r"\B\$(?:[A-Za-z]{1,6}(?:[./-][A-Za-z]\b|\.[A-Z]{2}\b|-USD\b)?|\d{4,6}\.[A-Z]{1,2})\b"
_LISTED_AS = r"\((?:NASDAQ|NYSE|Nasdaq|AMEX)\s?:\s?[A-Z.]{1,6}\)|\B\$[A-Z]{1,5}\b"
_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'", "&nbsp;": " "}


def read_news(sheet: Sheet) -> dict[str, pl.DataFrame]:
    if sheet.has("text") and not sheet.has("body"):
        sheet.set(body=pl.col("text"))
    sheet.texts("id", "headline", "body", "publisher", "url")
    sheet.refuse(pl.col("headline").is_null(), "no headline")
    _date(sheet)
    sheet.set(**{name: _without_html(sheet.frame[name]) for name in ("headline", "body")})
    _identify(sheet, "headline")
    if sheet.has("symbol"):  # one story can name several
        listed = isinstance(sheet.frame["symbol"].dtype, pl.List)
        text = pl.col("symbol").cast(pl.String)
        if listed or sheet.frame.select(text.str.contains(r"[,;|\[/]").any()).item():
            several = (
                text.str.replace(r"(?i)^n/a$", "")
                .str.replace_all(r"/(\w\w)", ",${1}")
                .str.replace_all(r"[\[\]'\"]", "")
                .str.replace_all(r"\s*[,;|]\s*", ",")
                .str.split(",")
            )
            sheet.set(symbol=pl.col("symbol") if listed else several)
            sheet.frame = sheet.frame.explode("symbol", empty_as_null=True)
            sheet.set(symbol=text.replace("", None))
    sheet.symbols(otherwise=MARKET)
    _file_under_named(sheet)
    return {"news": sheet.frame}


def read_posts(sheet: Sheet) -> dict[str, pl.DataFrame]:
    """A row for each company that a post names. A post with too many cashtags is kept under its first."""
    parts = [name for name in ("headline", "text" if sheet.has("text") else "body") if sheet.has(name)]
    sheet.set(text=pl.concat_str(parts, separator="\n", ignore_nulls=True).replace("", None))
    sheet.texts("id", "text", "symbol")
    sheet.refuse(pl.col("text").is_null(), "no text")
    _date(sheet)
    sheet.numbers("account_age_days")
    sheet.set(text=pl.col("text").str.replace_many(_ENTITIES))
    _identify(sheet, "text")
    given = (
        sheet.options.ticker or sheet.raw.implied.get("ticker") or ticker_in(sheet.name, capitals_only=True)
    )
    cashtags = pl.col("text").str.extract_all(_CASHTAG)
    fallback = pl.concat_list(pl.col("symbol").fill_null(normalize(given or "") or ""))
    sheet.set(symbol=pl.when(cashtags.list.len() > 0).then(cashtags).otherwise(fallback))
    sheet.frame = sheet.frame.with_row_index("post").explode("symbol", empty_as_null=True)
    sheet.set(symbol=normalized(sheet.frame["symbol"]))
    sheet.needs_ticker = sheet.frame["symbol"].has_nulls()
    sheet.refuse(pl.col("symbol").is_null(), "no cashtag and no ticker (--ticker gives one)")
    rows = sheet.frame.unique(["post", "symbol"], keep="first", maintain_order=True).with_columns(
        tags=pl.len().over("post").clip(upper_bound=1000), first_tag=pl.col("post").is_first_distinct()
    )
    return {"posts": rows.filter(pl.col("first_tag") | (pl.col("tags") <= MOST_CASHTAGS))}


def _file_under_named(sheet: Sheet) -> None:
    """A market-wide story that gives a ticker, as in "(NASDAQ: AAPL)", is that company's too."""
    general = sheet.frame.filter(pl.col("symbol") == MARKET)
    tickers = pl.concat_str("headline", "body", separator=" ", ignore_nulls=True).str.extract_all(_LISTED_AS)
    named = general.with_columns(symbol=tickers.list.unique()).filter(
        pl.col("symbol").list.len().is_between(1, MOST_CASHTAGS)
    )
    if len(named):
        named = named.explode("symbol", empty_as_null=True)
        named = named.with_columns(
            symbol=normalized(named["symbol"].str.strip_chars("()").str.replace(" ", ""))
        )
        sheet.frame = pl.concat([sheet.frame, named.drop_nulls("symbol")])


def _without_html(texts: pl.Series) -> pl.Series:
    """Only the tags of formatting: any other stays as the text that it is."""
    if not texts.str.contains("[<&]").any():
        return texts
    bare = texts.str.replace_all(r"</?(?:a|b|i|em|strong|span|img)(?:\s[^<>]*)?/?>", "")
    return (
        bare.str.replace_all(r"\s*</?(?:p|br|div)\s?/?>\s*", " ")
        .str.replace_many(_ENTITIES)
        .str.strip_chars()
    )


def _date(sheet: Sheet) -> None:
    sheet.moments(sheet.first_of(*WHEN))
    sheet.refuse(pl.col("known_at").is_null() & pl.col("day").is_null(), "no date")
    sheet.flag(pl.col("day").is_not_null(), "a date with no time", "taken as known at the end of that day")


def _identify(sheet: Sheet, text: str) -> None:
    """Give a row with no id one that depends on its content alone."""
    missing = sheet.frame["id"].is_null()
    keys = sheet.frame.filter(missing).select(
        pl.concat_str(pl.col("known_at").dt.epoch(), "day", text, ignore_nulls=True)
    )
    if len(keys):
        digests = [hashlib.blake2s(key.encode(), digest_size=6).hexdigest() for key in keys.to_series()]
        sheet.set(id=sheet.frame["id"].scatter(missing.arg_true(), digests))
