"""This module holds the headings and the words that brokers write, as data.

Headings are compared without case, accents, punctuation or remarks in brackets.
"""

import re

HEADINGS = {
    "ticker": "symbol tickers symbols ticker_symbol stock_symbol simbolo symbool slice symbol_isin symbool_isin "
    "simbolo_isin symbol_cusip stock tic code instrument financial_instrument security_id",
    "isin": "",
    "name": "description security_description investment_name security_name company_name company product "
    "producto produkt produit prodotto produto fund_name security holding nombre empresa descripcion naam "
    "omschrijving bezeichnung beschreibung",
    "shares": "quantity qty shares_held number_of_shares no_of_shares owned_quantity shares_owned share_count "
    "cantidad titulos participaciones acciones aantal anzahl menge stuck stuckzahl quantite quantita quantidade "
    "posicion position units unit unidad unidades",
    "price": "last_price current_price market_price mark_price share_price close_price closing_price close "
    "closing last close_last px_last price_per_share precio precio_de precio_de_cierre precio_cierre "
    "precio_actual cierre ultimo slotkoers koers schlusskurs kurs cloture cours",
    "value": "market_value current_value position_value mkt_val mkt_value total_value current_total local_value "
    "valor_de_mercado valoracion valor_local valor_actual lokale_waarde marktwert balance saldo valor importe "
    "waarde wert valeur valore",
    "base_value": "position_value_in_base",
    "amount": "",
    "total": "",
    "weight": "allocation portfolio_weight percent_of_account of_account of_acct of_portfolio percent_of_nav "
    "peso ponderacion",
    "cost": "cost_basis_total total_cost_basis cost_basis_money total_cost cost_basis coste_total coste costo",
    "average_cost": "avg_cost average_cost_basis cost_per_share cost_share cost_basis_per_share "
    "cost_basis_price cost_price unit_cost avg_price average_price purchase_price price_paid precio_medio "
    "precio_de_compra coste_medio",
    "currency": "currency_primary ccy moneda divisa valuta wahrung devise",
    "rate": "fx_rate_to_base",
    "cash": "ending_cash cash_balance",
    "side": "long_short",
    "type": "transaction_type trade_type transaction action kind tipo operacion",
    "asset_class": "asset_category security_type asset_type sec_type vermogenswertkategorie categoria_de_activo",
    "multiplier": "mult",
    "level": "data_discriminator level_of_detail",
    "account": "account_number client_account_id account_id account_name_number account_name cuenta",
    "date": "report_date as_of as_of_date fecha datum day",
    "acquired": "date_acquired acquisition_date purchase_date open_date open_date_time fecha_de_compra",
}
"""These are each field's other headings, best first: where a table has two of them, the earlier is used."""
FIELD_ALIASES = {
    "symbol": "ticker",
    "quantity": "shares",
    "market_value": "value",
    "cost_basis": "cost",
    "close": "price",
}
"""`--map` also takes the names that `import` has for these fields."""
TOTAL_COST_HEADING = re.compile(r"total|money", re.I)
CLOSING_CASH = re.compile(r"ending ?cash|endbarsaldo|efectivo final", re.I)
COMMA_DECIMAL_HEADINGS = re.compile(r"fecha|cierre|precio|t[íi]tulos|cantidad|aantal|anzahl|/isin", re.I)
"""Under these headings, commas between the cells do not imply a decimal point."""

ACTIVITY_HEADINGS = (
    "trade_date settlement_date settle_date run_date transaction_date activity_date process_date date_time "
    "value_date ex_date pay_date date_sold closed_date sale_date transaction_type trans_code buy_sell trade_price "
    "t_price fill_price proceeds commission commissions ib_commission comm_fee fees_comm commissions_and_fees "
    "net_amount principal_amount order_id order_number trade_id transaction_id id_orden auftrags_id "
    "fecha_operacion fecha_valor valutadatum collateral_amount tijd uhrzeit hora time"
)
"""A table with one of these lists events, unless it also has one of `VALUATION_HEADINGS`."""
LOT_HEADING = re.compile(r"trade.?date|commissions?|time", re.I)
VALUATION_HEADINGS = (
    "market_value current_value position_value mkt_val mkt_value last_price current_price mark_price "
    "market_price valor_de_mercado valoracion"
)

POSITIONS_SECTION = re.compile(
    r"(?:(?:long|short) )?open positions|post|offene positionen|posiciones abiertas|open posities"
    r"|positions ouvertes",
    re.I,
)
"""Where a statement names its sections and has this one, no other section lists what is held."""
FRAMING = ("BOF", "BOA", "BOS", "EOS", "EOA", "EOF")
"""These records open and close a report, an account or a section."""
BASE_CURRENCY = re.compile(r"(?:base|account) currency|basisw[äa]hrung|divisa base|basisvaluta", re.I)
BASE_SUMMARY = re.compile(r"base[ _](?:currency )?summary|basisw[äa]hrung|resumen.*base", re.I)

EMPTY_CELLS = ("", "-", "--", "---", "—", "–", ".", "n/a", "#n/a", "n.a.", "n/d", "nan", "null", "none")
CASH_CODES = "USD EUR GBP CAD CHF JPY AUD MXN NZD SEK DKK PLN CZK HUF SGD CNY INR".split()
"""In the ticker's place, these codes are cash. Others, such as NOK or ALL, are more often stocks."""
_CASH = (
    r"cash|efectivo|liquidez|saldo|money market|sweep|settlement fund|free funds|bargeld|barmittel|guthaben"
    r"|geldmarktfonds|contanten|liquidit[eé]s"
)
CASH_WORD = re.compile(rf"(?<![a-z])(?:{_CASH})(?![a-z])", re.I)
CASH_BALANCE = re.compile(
    rf"(?:total |net |uninvested )?(?:{_CASH})(?: (?:balance|total|(?:&|and) (?:cash )?"
    rf"(?:investments|equivalents|money market|sweep vehicle)))?|{CLOSING_CASH.pattern}",
    re.I,
)
"""Outside a table of positions only these labels give the cash, since "Starting Cash" and the like do not."""
CURRENCY_NAME = re.compile(
    r"(?:[\w.]+ ){0,2}(?:d[oó]ll?ar|euro|pound|sterling|franc|yen|peso|kron[ae])e?s?", re.I
)
SWEEP_FUND = re.compile(r"\w+\*\*|[A-Z]{3}XX", re.I)
SPENDABLE = re.compile(r"available|buying power|\bsettled|withdraw", re.I)
PENDING = re.compile(r"pending(?: activity)?", re.I)
LINKED_ACCOUNT = re.compile(r"brokerage ?link", re.I)
"""A retirement plan shows a linked account as one row, and that account lists the same money again."""
TOTAL_WORD = re.compile(r"\b(?:(?:sub-? ?)?totale?s?|totaal|gesamt\w*|summe)\b|^suma?$", re.I)
STOCKS_LABEL = re.compile(r"stocks?|aktien|acciones", re.I)
LOT_LEVEL = re.compile(r"(?:tax ?)?lot|los|lote", re.I)
SHORT_SIDE = re.compile(r"short(?![ -]term)|corto", re.I)
SALE = re.compile(r"\b(?:sell|sold|sale|venta|verkoop|verkauf)\b", re.I)
OTHER_EVENT = re.compile(
    r"\b(?:buy|bought|compra|koop|kauf|deposit|withdrawal|reinvest\w*)\b|^dividend$|^transfer", re.I
)

MARGINED_CLASS = re.compile(r"futures?|fut|cfds?|forex cfds?", re.I)
"""Such a contract's stated value is what it controls, and not what it is worth."""
DERIVATIVE_CLASS = re.compile(r"\b(?:options?|opt|fop|warrants?|war|opciones)\b|optionen", re.I)
BOND_CLASS = re.compile(r"\b(?:bonds?|bills?|fixed income|cds?|bonos|anleihen)\b", re.I)
OPTION_SYMBOL = re.compile(r"-?[A-Z.]{1,6}\d? *\d{6}[CP][\d.]+")
CUSIP = re.compile(r"\d{3}[0-9A-Z]{5}\d|[A-Z]\d{4}[0-9A-Z]{3}\d")
