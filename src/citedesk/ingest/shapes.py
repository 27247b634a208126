"""This module reshapes wide tables, which have a column for each ticker, ticker's field or date, into long
ones.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from citedesk.ingest.headers import DATE_LIKE, FLOWS, field_of, kind_of, match_headings
from citedesk.ingest.questions import unclear
from citedesk.ingest.raw import LINE, RawTable, text_of
from citedesk.ingest.sheets import is_security, security_blocks
from citedesk.market.statement_items import BALANCES
from citedesk.market.symbols import normalize

_BAR = ("open", "high", "low", "close", "adj_close", "volume", "dividend", "stock_splits")
_SERIES = re.compile(
    r"GDP\w*|UNRATE|PAYEMS|CPI\w{4,}|PCE\w{2,}|FEDFUNDS|DFF|DGS\d\w*|T10Y\w+|M2SL|INDPRO|VIXCLS|UMCSENT|ICSA"
)
"""These are FRED's best-known series, by which a file that does not say what it holds is recognised."""
_NOT_CLOSES = re.compile(
    r"(?<![a-z])(?:vol(?:ume[ns]?)?|returns?|rentabilidad|weights?|signals?|scores?|caps?|opens?|highs?|lows?)(?![a-z])",
    re.I,
)
_SPAN = re.compile(r"(?:months|year|quarter|weeks)s? ended|meses", re.I)
_PERIOD_LABEL = re.compile(r"\s*(?:[TL]TM|(?:FY|[QH][1-4])[ '\d-]*)\s*", re.I)
_VINTAGE = re.compile(r"(\w+)_((?:19|20)\d{6})")


def to_long_format(table: RawTable, name: str, mapping: Mapping[str, str], kind: str | None) -> RawTable:
    """Return the table with a row for each ticker and date. One that has that already is returned as it is."""
    if not table.headings:
        return table
    if len(dated := [n for n, h in enumerate(table.headings) if DATE_LIKE.fullmatch(h)]) and dated[0]:
        return _by_date(table, dated)
    if blocks := security_blocks(table):
        return _as(table, blocks.rows, f"{blocks.securities:,} securities side by side")
    if tickers := _ticker_row(table):
        pairs = {n: (tickers[n], table.headings[n]) for n in range(1, len(tickers)) if tickers[n].strip()}
        # yfinance leaves out `Adj Close` when it has adjusted the other columns.
        adjusted = "adj_close" not in match_headings(table.headings[1:])
        table.implied |= {"basis": "adjusted" if adjusted else "splits", "basis_source": "yfinance's columns"}
        table.cells = table.cells.filter(pl.col("0").cast(pl.String).str.contains(r"\d"))
        return _by_ticker(table, 0, pairs)
    places = match_headings(table.headings, mapping)
    when = next((places[key] for key in ("date", "published_at") if key in places), None)
    if when is None and "period_end" not in places and _is_index(table):
        table.headings[0], when, places = "date", 0, places | {"date": 0}
    if when is not None and {"metric", "value"} <= places.keys():
        return _by_field(table, places)
    headings = [heading.strip() for place, heading in enumerate(table.headings) if place != when]
    # POST and OPEN are tickers too.
    like_tickers = [h for h in headings if not field_of(h) and h.isupper() and len(h) < 6]
    all_tickers = len(like_tickers) > max(len(headings) * 0.6, 1)
    if when is None or (not all_tickers and (kind_of(places) or "symbol" in places)):
        return table
    others = {n: heading.strip() for n, heading in enumerate(table.headings) if n != when and heading.strip()}
    if others and all(_VINTAGE.fullmatch(heading) for heading in others.values()):
        return _by_vintage(table, when, others)
    if others and all(split := [_ticker_and_field(heading) for heading in others.values()]):
        return _by_ticker(table, when, {n: pair for n, pair in zip(others, split, strict=True) if pair})
    tickers_at = {n: h for n, h in others.items() if _is_ticker(h, alone=len(others) == 1 and not kind)}
    strays = [heading for n, heading in others.items() if n not in tickers_at]
    if not tickers_at or (strays and not _can_be_left_out(strays, list(tickers_at.values()))):
        return table
    if strays:
        named = ", ".join(repr(heading[:30]) for heading in strays[:10])
        table.remarks.append(
            (f"{named} is not a ticker", "that column left out (head it with one to import it)")
        )
    others = tickers_at
    series = list(others.values())
    freds = table.headings[when] == "observation_date" or (
        table.headings[when] == "DATE" and series[0].isalnum() and len(series[0]) > 5
    )
    field = (
        "value"
        if kind == "macro" or (not kind and (freds or any(map(_SERIES.fullmatch, series))))
        else "close"
    )
    if field == "close" and not kind and (said := _NOT_CLOSES.search(f"{name} {table.sheet} {table.title}")):
        cause = f"it has a column for each ticker, and speaks of {said[0]!r}"
        fix = "If they are closes, pass --kind prices."
        raise unclear("unknown_table", cause, fix, "kind", choices=["prices"])
    return _by_ticker(table, when, {n: (heading, field) for n, heading in others.items()})


def _is_index(table: RawTable) -> bool:
    """Return whether the first column is unnamed and holds dates, as pandas writes its index."""
    if table.headings[0].strip().lower() not in ("", "index", "unnamed: 0", "__index_level_0__"):
        return False
    first = table.cells["0"].drop_nulls().head(3).cast(pl.String)
    return bool(len(first)) and all(
        DATE_LIKE.fullmatch(cell) or re.fullmatch(r"\d{12,13}", cell) for cell in first
    )


def _is_ticker(heading: str, *, alone: bool) -> bool:
    """Return whether a heading is a ticker, which it is if in capitals, or if short and one of several."""
    if is_security(heading):
        return True
    if normalize(heading) is None or (field_of(heading) and (alone or len(heading) > 4)):
        return False
    return heading.isupper() or heading[0].isdigit() or (not alone and len(heading.partition(".")[0]) <= 5)


def _can_be_left_out(strays: Sequence[str], tickers: Sequence[str]) -> bool:
    """Return whether a few columns that are not tickers stand among many that plainly are."""
    plain = all(is_security(ticker) or ticker.isupper() for ticker in tickers)
    return plain and len(tickers) > len(strays) and not any(map(field_of, strays))


def _ticker_row(table: RawTable) -> list[str] | None:
    """Return the row of tickers that yfinance writes above the fields or below them, if there is one."""
    below = [[text_of(cell) or "" for cell in row] for row in table.cells.drop(LINE).head(1).rows()]
    if below and (table.headings[0], below[0][0]) == ("Ticker", "Price"):
        table.headings, below[0] = below[0], table.headings
    for row in (*table.above[-1:], *below):
        if len(row) >= len(table.headings) > 1 and row[0].strip().lower() in ("ticker", "symbols", ""):
            names = row[: len(table.headings)]
            fields = match_headings(table.headings[1:])
            if fields and fields.keys() <= set(_BAR) and all(_is_name(name) for name in names[1:]):
                return names
    return None


def _is_name(cell: str) -> bool:
    return bool(normalize(cell)) and any(map(str.isalpha, cell))


def _ticker_and_field(heading: str) -> tuple[str, str] | None:
    """Split a heading such as `AAPL.Close`, `close_AAPL` or `('Close', 'AAPL')` into ticker and field."""
    text = re.sub(r"[()'\"]", "", heading)
    cuts = [(text[: m.start()], text[m.end() :]) for m in re.finditer(r",\s*|[_. -]", text[:60])]
    pairs = [(t, f) for cut in cuts for t, f in (cut, cut[::-1]) if _field(f) in _BAR and normalize(t)]
    best = max(pairs, key=lambda pair: len(pair[1]), default=None)
    return best and (best[0], _field(best[1]))


def _field(heading: str) -> str:
    return (field_of(heading) or ("",))[0]


def _by_ticker(table: RawTable, when: int, columns: Mapping[int, tuple[str, str]]) -> RawTable:
    """Reshape a table with columns for each ticker.

    `columns` gives the ticker and the field at each position.
    """
    fields = list(dict.fromkeys(field for _, field in columns.values()))
    grouped: dict[str, dict[str, pl.Series]] = {}
    for place, (ticker, field) in columns.items():
        grouped.setdefault(ticker, {})[field] = table.cells[str(place)]
    keys = table.cells.select(LINE, date=pl.col(str(when)))
    parts = [keys.with_columns(ticker=pl.lit(ticker), **held) for ticker, held in grouped.items()]
    filled = pl.any_horizontal(pl.col(name).cast(pl.String).str.strip_chars() != "" for name in fields)
    rows = pl.concat(parts, how="diagonal_relaxed").filter(filled)
    return _as(table, rows, f"{len(grouped):,} tickers in the headings, each with: {', '.join(fields)}")


def _by_vintage(table: RawTable, when: int, columns: Mapping[int, str]) -> RawTable:
    """Reshape ALFRED's layout, which has a column such as `GDP_20240125` for each release."""
    rows = _unpivoted(table, {"date": when}, columns).with_columns(
        series=pl.col("heading").str.head(-9), vintage=pl.col("heading").str.tail(8)
    )
    return _as(table, rows.drop("heading"), "a column for each release")


def _by_date(table: RawTable, dated: Sequence[int]) -> RawTable:
    """Reshape a table with a column for each date, and either a statement's item or a ticker on each row."""
    labels = {n: table.cells[str(n)].cast(pl.String) for n in range(dated[0])}

    def names(column: pl.Series) -> set[str]:
        return {found[0] for cell in column.drop_nulls().unique() if (found := field_of(cell))}

    item = next((n for n, column in labels.items() if names(column) & {*FLOWS, *BALANCES}), None)
    keys = {name: n for name, n in match_headings(table.headings[: dated[0]]).items() if n != item}
    columns = {n: table.headings[n] for n in dated}
    if item is None:
        rows = _unpivoted(table, {"symbol": 0} | keys, columns).rename({"heading": "date", "value": "close"})
        return _as(table, rows, "a column of closes for each date")
    spans = _spans_above(table)
    table.above.append([table.headings[item]])  # where a scale is often given
    parts = [
        _unpivoted(table, keys | {"metric": item}, {n: day}).with_columns(
            **{"period": pl.lit(spans.get(n), pl.String)} if spans else {}
        )
        for n, day in columns.items()
    ]
    rows = pl.concat(parts, how="vertical_relaxed").rename({"heading": "period_end"})
    # A row such as the filing date holds for every item of its period.
    for cell in labels[item].drop_nulls().unique():
        if (found := field_of(cell)) and found[0] in ("filed", "period_start", "period", "currency"):
            here, period = pl.col("metric") == cell, ["period_end", *keys.keys() & {"symbol"}]
            rows = rows.with_columns(
                pl.col("value").filter(here).first().over(period).alias(found[0])
            ).remove(here)
    return _as(table, rows, "a column for each period")


def _spans_above(table: RawTable) -> dict[int, str]:
    """Return the title, such as "Three Months Ended", that stands over each column of a filing's table."""
    spans, current = dict[int, str](), ""
    for place, cell in enumerate(next((row for row in table.above[::-1] if _SPAN.search(" ".join(row))), [])):
        current = cell if _SPAN.search(cell) else current
        if current:
            spans |= dict.fromkeys(range(place, len(table.headings)), current)
    for row in table.above:  # a label such as "TTM" speaks of its own column alone
        spans |= {place: cell for place, cell in enumerate(row) if place and _PERIOD_LABEL.fullmatch(cell)}
    return spans


def _by_field(table: RawTable, places: Mapping[str, int]) -> RawTable:
    """Reshape bars that have a row for each field. Statements in that shape are returned as they are."""
    names = table.cells[str(places["metric"])].cast(pl.String).drop_nulls().unique()
    if "close" not in match_headings(names.to_list()):
        return table
    keys = [name for name in ("symbol", "date", "published_at") if name in places]
    rows = table.cells.select(LINE, **{name: str(places[name]) for name in (*keys, "metric", "value")})
    rows = rows.with_columns(pl.col(LINE).min().over(keys)).drop_nulls("metric")
    wide = rows.pivot("metric", index=[LINE, *keys], values="value", aggregate_function="last")
    return _as(table, wide, "a row for each field")


def _unpivoted(table: RawTable, keys: Mapping[str, int], columns: Mapping[int, str]) -> pl.DataFrame:
    index = table.cells.select(LINE, **{name: str(place) for name, place in keys.items()})
    parts = [
        index.with_columns(heading=pl.lit(text), value=table.cells[str(n)]) for n, text in columns.items()
    ]
    rows = pl.concat(parts, how="vertical_relaxed")
    return rows.filter(pl.col("value").cast(pl.String).str.strip_chars() != "")


def _as(table: RawTable, rows: pl.DataFrame, layout: str) -> RawTable:
    long = RawTable.of_frame(rows.drop(LINE))
    cells = long.cells.with_columns(rows[LINE])
    return replace(table, headings=long.headings, cells=cells, format=f"{table.format}, with {layout}")
