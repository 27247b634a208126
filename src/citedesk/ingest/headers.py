"""Which field a column heading names, and which kind of table a set of fields makes."""

import re
import unicodedata
from collections.abc import Collection

from citedesk.market.schema import FEATURE_INPUTS

FLOWS = ("revenue", "operating_income", "net_income", "eps_diluted", "shares_diluted", "operating_cash_flow")
BALANCES = ("assets", "liabilities", "equity")

# Each field's other headings, best first: where a file has two of them, the earlier one is used.
_SYNONYMS = {
    "symbol": "ticker tickers symbols simbolo stock tic code",
    "published_at": "published publishedat published_utc pub_date created_at created ts timestamp datetime "
    "date_time time_published fecha_hora",
    "date": "fecha day trade_date session dia",
    "time": "hora",
    "open": "apertura open_price",
    "high": "maximo high_price",
    "low": "minimo low_price",
    "close": "cierre close_last close_price closing_price last ultimo price precio",
    "adj_close": "adjusted_close cierre_ajustado",
    "volume": "vol volumen",
    "id": "id_noticia news_id story_id post_id",
    "headline": "title titular titulo",
    "body": "cuerpo summary description lead content resumen",
    "text": "texto message tweet post mensaje",
    "publisher": "source provider fuente",
    "url": "link enlace",
    "account_age_days": "antiguedad_cuenta_dias account_age",
    "period_start": "start_date start inicio",
    "period_end": "fiscal_date_ending period_ending end_date end quarter_end fin_periodo",
    "period": "fiscal_period fp frequency periodo",
    "filed": "filing_date filed_at date_filed accepted_at known_at fecha_presentacion",
    "revenue": "revenues total_revenue sales ingresos ventas",
    "operating_income": "operating_profit resultado_operativo",
    "net_income": "net_profit earnings beneficio_neto",
    "eps_diluted": "diluted_eps eps bpa",
    "shares_diluted": "diluted_shares shares_outstanding shares acciones",
    "operating_cash_flow": "cash_from_operations flujo_de_caja_operativo",
    "assets": "total_assets activos",
    "liabilities": "total_liabilities pasivos",
    "equity": "total_equity stockholders_equity shareholders_equity book_value patrimonio",
    "metric": "item concept concepto",
    "value": "amount valor importe",
    "currency": "reported_currency moneda divisa",
    "ex_date": "ex_dividend_date effective_date",
    "dividend": "dividends dividend_amount dividendo",
    "stock_splits": "",
    "split": "split_ratio split_coefficient split_factor splits ratio",
    "type": "kind action tipo",
    "ref": "company_id id_empresa cik",
    "name": "company_name company nombre empresa",
    "sector": "",
    "exchange": "bolsa",
    "old_symbol": "old_ticker old previous_ticker",
    "new_symbol": "new_ticker new",
    "since": "valid_from from desde",
    "until": "valid_to to hasta",
    "momentum": "mom_12_1",
    "last_week": "ret_1s",
    "book_to_price": "valor_bp",
    "sue": "",
    "days_since_report": "dias_desde_informe",
    "word": "palabra term",
    "polarity": "categoria category",
    "list": "lista",
    "positive": "",
    "negative": "",
}
_FIELDS = {
    name.replace("_", ""): (field, rank)
    for field, names in _SYNONYMS.items()
    for rank, name in enumerate([field, *names.split()])
}

WHEN = ("published_at", "date", "time")
KINDS: dict[str, tuple[tuple[str, ...], ...]] = {
    "news": (("headline",), WHEN),
    "posts": (("text", "body"), WHEN),
    "statements": (("period_end", "date"), (*FLOWS[:4], *BALANCES, "operating_cash_flow", "metric")),
    "features": (FEATURE_INPUTS, WHEN),
    "prices": (("close", "adj_close"), WHEN),
    "actions": (("dividend", "split", "stock_splits", "type"), ("ex_date", *WHEN)),
    "lexicon": (("word",), ("polarity", "negative")),
    "companies": (("symbol",), ("name", "sector", "exchange")),
    "symbols": (("symbol", "new_symbol"), ("ref", "id", "old_symbol")),
}
"""For each kind, in order of precedence, the groups of fields that it needs one of."""


def field_of(heading: str) -> tuple[str, int] | None:
    """The field, and how far down its synonyms this heading is. Case, accents and asides don't matter."""
    plain = re.sub(r"\(.*?\)|\[.*?\]", "", unicodedata.normalize("NFKD", heading[:200]))
    return _FIELDS.get(re.sub(r"[^a-z0-9]", "", plain.lower()))


def match_headings(headings: Collection[str]) -> dict[str, int]:
    """Each field's position among the headings."""
    found = [(match[1], place, match[0]) for place, h in enumerate(headings) if (match := field_of(h))]
    return {field: place for _, place, field in sorted(found, reverse=True)}


def lacking(kind: str, fields: Collection[str]) -> list[str]:
    return [group[0] for group in KINDS[kind] if not any(field in fields for field in group)]


def kind_of(fields: Collection[str]) -> str | None:
    fitting = [kind for kind in KINDS if not lacking(kind, fields)]
    if "prices" in fitting and "headline" not in fields and "period_end" not in fields:
        # A bar may come with an EPS or a note beside it; with an action and a quantity it is a trade.
        return None if "type" in fields and "shares_diluted" in fields else "prices"
    if any(field in fields for field in (*WHEN, "headline")) and "old_symbol" not in fields:
        # A dated table with a name or an id is some other table, short of a column.
        fitting = [kind for kind in fitting if kind not in ("companies", "symbols")]
    return next(iter(fitting), None)
