"""This module says which field a column heading names, and which kind of table a set of fields makes."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from citedesk.ingest.layouts import layout_of, missing_header
from citedesk.ingest.raw import ORIGIN
from citedesk.market.schema import FEATURE_INPUTS
from citedesk.market.statement_items import AXES, BALANCES, ITEMS, SHARE_COUNTS

FLOWS = ("revenue", "operating_income", "net_income", "eps_diluted", "operating_cash_flow")
"""These are the main items. Any other, such as cash, marks statements only beside the end of a period."""
_STATEMENT_FIELDS = (*(item for item in ITEMS if item not in (*SHARE_COUNTS, "public_float")), "metric")

# Each field's other headings, best first: where a file has two of them, the earlier one is used.
_SYNONYMS = {
    "symbol": "ticker tickers symbols simbolo stock tic code related instrument stock_symbol series_id series serie",
    "published_at": "published publishedat published_utc pub_date created_at created ts timestamp datetime "
    "date_time time_published published_date publish_date publication_date published_time posted_at created_utc "
    "fecha_hora fecha_y_hora fecha_publicacion fecha_de_publicacion publicado",
    "date": "fecha dates day trade_date trading_date price_date session dia observation_date",
    "time": "hora",
    "open": "apertura open_price precio_de_apertura px_open",
    "high": "maximo max high_price px_high",
    "low": "minimo min low_price px_low",
    "close": "cierre close_last close_price closing_price precio_de_cierre precio_cierre px_last last last_price "
    "ultimo price precio",
    "adj_close": "adjusted_close close_adjusted cierre_ajustado cierre_aj adjusted",
    "volume": "vol volumen px_volume",
    "id": "id_noticia news_id story_id post_id",
    "headline": "title titular titulo encabezado headlines headline_text article_title news_title news_headline",
    "body": "cuerpo summary description lead content resumen descripcion contenido short_description article",
    "text": "texto message tweet post mensaje",
    "publisher": "source provider fuente medio",
    "url": "link enlace canonical_url article_url",
    "account_age_days": "antiguedad_cuenta_dias account_age",
    "period_start": "start_date start inicio inicio_periodo inicio_del_periodo",
    "period_end": "fiscal_date_ending period_ending end_date end quarter_end period_end_date fin_periodo "
    "fin_del_periodo fin_de_periodo cierre_del_periodo fecha_fin",
    "period": "fiscal_period period_type fp frequency periodo form",
    "filed": "filing_date filed_at date_filed filed_date filed_on accepted_at accepted_date known_at realtime_start "
    "release_date vintage_date vintage fecha_presentacion fecha_de_presentacion presentado",
    "revenue": "revenues total_revenue sales net_sales ingresos ingresos_totales ventas cifra_de_negocio",
    "operating_income": "operating_profit resultado_operativo beneficio_operativo resultado_de_explotacion",
    "net_income": "net_profit profit_after_tax earnings beneficio_neto resultado_neto utilidad_neta ganancia_neta",
    "eps_diluted": "diluted_eps eps bpa_diluido bpa beneficio_por_accion",
    "shares_diluted": "diluted_shares diluted_average_shares weighted_average_diluted_shares "
    "weighted_average_shs_out_dil acciones_diluidas shares acciones",
    "shares_outstanding": "common_stock_shares_outstanding acciones_en_circulacion",
    "cost_of_revenue": "cost_of_revenues cost_of_sales total_cost_of_sales cost_of_goods_sold cogs "
    "coste_de_ventas costo_de_ventas",
    "gross_profit": "gross_income beneficio_bruto utilidad_bruta ganancia_bruta",
    "research_development": "research_and_development research_and_development_expense "
    "research_and_development_expenses r&d r&d_expense r&d_expenses investigacion_y_desarrollo",
    "pretax_income": "income_before_tax income_before_taxes income_before_income_taxes profit_before_tax "
    "income_before_provision_for_income_taxes earnings_before_tax resultado_antes_de_impuestos",
    "income_tax": "income_taxes income_tax_expense tax_provision provision_for_income_taxes tax_expense taxes "
    "impuesto_sobre_beneficios impuestos",
    "interest_expense": "interest_expenses finance_costs gastos_financieros",
    "impairment": "impairments impairment_charges asset_impairment_charge asset_impairment deterioro",
    "restructuring": "restructuring_charges restructuring_costs reestructuracion",
    "net_interest_income": "margen_de_intereses",
    "premiums_earned": "net_premiums_earned primas_devengadas",
    "dividends_per_share": "dividend_per_share dps dividendo_por_accion",
    "depreciation": "depreciation_and_amortization depreciation_&_amortization d&a "
    "depreciation_depletion_and_amortization depreciation_amortization_depletion amortizaciones",
    "stock_compensation": "stock_based_compensation share_based_compensation stock_based_compensation_expense "
    "share_based_compensation_expense",
    "capex": "capital_expenditure capital_expenditures capital_spending purchase_of_ppe "
    "purchases_of_property_and_equipment purchases_of_property_plant_and_equipment inversiones_de_capital",
    "free_cash_flow": "fcf flujo_de_caja_libre",
    "buybacks": "share_buybacks share_repurchases stock_repurchases repurchases_of_common_stock "
    "repurchase_of_capital_stock common_stock_repurchased payments_for_repurchase_of_common_stock "
    "recompra_de_acciones",
    "dividends_paid": "cash_dividends_paid common_stock_dividend_paid dividend_payout dividendos_pagados",
    "cash": "cash_and_cash_equivalents cash_and_equivalents cash_&_equivalents cash_&_cash_equivalents "
    "cash_and_cash_equivalents_at_carrying_value efectivo efectivo_y_equivalentes",
    "short_term_investments": "other_short_term_investments inversiones_a_corto_plazo",
    "long_term_investments": "inversiones_a_largo_plazo",
    "deposits": "total_deposits customer_deposits depositos_de_clientes",
    "short_term_debt": "current_debt deuda_a_corto_plazo",
    "long_term_debt": "long_term_debt_noncurrent deuda_a_largo_plazo",
    "debt": "total_debt short_long_term_debt_total total_borrowings borrowings deuda deuda_total deuda_financiera",
    "segment": "segment_name business_segment operating_segment reportable_segment segments business_unit "
    "business_line division segmento",
    "product": "product_line product_name product_category producto",
    "region": "geography geographic_region geographic_segment geographic_area country pais",
    "axis": "",
    "member": "",
    "operating_cash_flow": "cash_from_operations cash_flow_from_operations flujo_de_caja_operativo",
    "assets": "total_assets activos activos_totales activo_total activo",
    "liabilities": "total_liabilities total_liabilities_net_minority_interest pasivos pasivos_totales pasivo",
    "equity": "total_equity stockholders_equity shareholders_equity total_shareholder_equity "
    "total_stockholders_equity book_value patrimonio patrimonio_neto",
    "metric": "item line_item concept concepto partida metrica field variable",
    "value": "amount valor importe",
    "currency": "reported_currency moneda divisa",
    "ex_date": "ex_dividend_date ex_eff_date effective_date execution_date",
    "dividend": "dividends dividend_amount cash_amount div_cash dividendo",
    "stock_splits": "",
    "split": "split_ratio split_coefficient split_factor splits ratio",
    "split_from": "denominator",
    "split_to": "numerator",
    "capital_gains": "",
    "security_type": "asset_type quote_type instrument_type",
    "etf": "is_etf",
    "type": "transaction_code transaction_type trade_type transaction kind action side tipo operacion",
    "insider": "insider_name owner_name owner reporting_owner directivo",
    "role": "position relationship officer_title cargo",
    "traded": "transaction_date fecha_operacion",
    "owned_after": "shares_owned shares_owned_after shares_total owned",
    "planned": "",
    "rating": "analyst price_target target recommendation",
    "forum": "subreddit comms_num num_comments",
    "balance": "saldo",
    "quantity": "qty shares_held number_of_shares cantidad titulos participaciones posicion",
    "weight": "allocation portfolio_weight percent_of_account of_account of_portfolio peso ponderacion",
    "market_value": "current_value position_value mkt_val total_value valor_de_mercado valoracion",
    "cost_basis": "cost_basis_total total_cost cost coste_total coste costo",
    "average_cost": "avg_cost average_cost_basis cost_per_share cost_basis_per_share cost_price unit_cost avg_price "
    "average_price purchase_price precio_medio precio_de_compra coste_medio",
    "unit": "units unidad",
    "cik": "cik_str",
    "receipt": "adr",
    "adr_ratio": "shares_per_adr",
    ORIGIN: "",
    "ref": "company_id id_empresa",
    "name": "company_name company nombre empresa",
    "sector": "",
    "industry": "industria gics_sub_industry gics_industry sub_industry sic_description",
    "sic": "sic_code siccd",
    "exchange": "bolsa exchange_code primary_exchange mic",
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
    name if name == ORIGIN else re.sub("[_&]", "", name): (field, rank)
    for field, names in _SYNONYMS.items()
    for rank, name in enumerate([field, *names.split()])
}

WHEN = ("published_at", "date", "time")
KINDS: dict[str, tuple[tuple[str, ...], ...]] = {
    "insiders": (("insider",), ("quantity", "shares_diluted"), ("traded", "filed", "period_start", *WHEN)),
    "news": (("headline",), WHEN),
    "posts": (("text", "body", "headline"), WHEN),
    "statements": (("period_end", "date"), _STATEMENT_FIELDS),
    "segments": (("period_end", "date"), _STATEMENT_FIELDS, AXES),
    "features": (FEATURE_INPUTS, WHEN),
    "prices": (("close", "adj_close"), WHEN),
    "actions": (("dividend", "split", "stock_splits", "split_to", "type"), ("ex_date", *WHEN)),
    "macro": (("value",), ("date", "period_end")),
    "lexicon": (("word",), ("polarity", "negative")),
    "companies": (("symbol",), ("name", "sector", "industry", "sic", "exchange", "cik", "adr_ratio")),
    "symbols": (("symbol", "new_symbol"), ("ref", "id", "old_symbol")),
}
"""A table of each kind needs one field from each of these groups. Earlier kinds take precedence."""


HEADER_WITHIN = 50
DATE_LIKE = re.compile(
    r"\s*(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/. ])\w{1,4}\2\d{2,4}|\w{3,9}\.? \d\d?, \d{4})(?:[ T]\d\d:\S+)?\s*"
)


@lru_cache(maxsize=4096)
def field_of(heading: str) -> tuple[str, int] | None:
    """Return the field that a heading names, and the heading's rank among that field's synonyms.

    Case, accents and most remarks in brackets do not matter.
    """
    plain = re.sub(r"\(.*?\)|\[.*?\]|^\d+\.\s", "", unicodedata.normalize("NFKD", heading[:200]))
    key, asides = (
        re.sub(r"[^a-z0-9]", "", plain.lower()),
        " ".join(re.findall(r"[(\[](.*?)[)\]]", heading[:200].lower())),
    )
    found = _FIELDS.get(heading) or _FIELDS.get(key) or _FIELDS.get(re.sub(r"(?:usd|eur|gbp|utc)$", "", key))
    if (
        found
        and found[0] == "close"
        and re.search(r"(?<!un)(?<!not )(?<!no )a[dj]just|\badj\b|ajust", asides)
    ):
        return "adj_close", found[1]
    if found and found[0] in (*ITEMS, "close"):  # "Revenue (YoY %)" is not the revenue
        if "%" in heading or re.search(r"yoy|growth|change|margin|estimate|variaci", asides):
            return None
        if re.search(r"basic|b.sico|adjusted|non-gaap", unicodedata.normalize("NFC", asides)):
            return found[0], found[1] + 100  # it is used only where there is no plain one
    return found


def match_headings(headings: Sequence[str], mapping: Mapping[str, str] | None = None) -> dict[str, int]:
    """Return each field's position among the headings. `mapping` gives a field its heading, or "" for none."""
    places = {heading.strip().casefold(): place for place, heading in reversed(list(enumerate(headings)))}
    mapping = {field: heading.strip() for field, heading in (mapping or {}).items()}
    given = {
        field: headings.index(heading) if heading in headings else places[heading.casefold()]
        for field, heading in mapping.items()
        if heading and heading.casefold() in places
    }
    found = [
        (match[1], place, match[0])
        for place, heading in enumerate(headings)
        if (match := field_of(heading)) and place not in given.values() and mapping.get(match[0]) != ""
    ]
    return {field: place for _, place, field in sorted(found, reverse=True)} | given


def header_score(cells: Sequence[str], mapping: Mapping[str, str]) -> tuple[float, int]:
    """Score how much a row looks like a header, which names fields or has a column for each date."""
    filled = [cell for cell in cells if cell.strip()]
    dates = len([cell for cell in cells[1:] if DATE_LIKE.fullmatch(cell)])
    if dates >= max(len(filled) - 2, 2) or (dates and not cells[0].strip() and dates == len(filled)):
        return 1.5, dates
    if len(filled) > 5 and missing_header(cells):
        return 0.5, 0  # a vendor's first row stands in, unless a real header is found
    layout = layout_of(cells) if len(filled) > 1 else None
    named = len(match_headings(cells, {**layout.mapping(cells), **mapping} if layout else mapping))
    # Of two rows that name as much, the wider is the header, unless its other cells are numbers.
    worded = [cell for cell in filled if any(map(str.isalpha, cell))]
    return named, len(worded) if named else 0


def missing_fields(kind: str, fields: Collection[str]) -> list[str]:
    """Return the fields that a table would need as well to be of this kind."""
    return [group[0] for group in KINDS[kind] if not any(field in fields for field in group)]


def kind_of(fields: Collection[str]) -> str | None:
    """Return the kind of table that these fields make, or None if they make none."""
    fitting = [kind for kind in KINDS if not missing_fields(kind, fields)]
    if not {"period_end", "metric", *FLOWS, *BALANCES} & set(fields):
        fitting = [kind for kind in fitting if kind not in ("statements", "segments")]
    if "insider" in fields:
        return "insiders"
    if "forum" in fields and "posts" in fitting:
        return "posts"
    if "prices" in fitting and not {"headline", "period_end"} & set(fields):
        # A bar may come with an EPS or a note beside it. A lone price with a quantity or a rating is someone's.
        personal = {"quantity", "shares_diluted", "rating"} & set(fields)
        return (
            None
            if personal and ("type" in fields or not {"open", "high", "volume", "adj_close"} & set(fields))
            else "prices"
        )
    if any(field in fields for field in (*WHEN, "headline")) and "old_symbol" not in fields:
        # A dated table with a name or an id is some other table, short of a column.
        fitting = [kind for kind in fitting if kind not in ("companies", "symbols")]
    return next(iter(fitting), None)
