"""Brokers' exports are read by their structure, and nothing in them is dropped in silence."""

import csv
from collections import Counter

import pytest

from citedesk import CitedeskError
from tests.ingest.helpers import workbook
from tests.support import broker_exports as exports


@pytest.fixture
def read(empty, tmp_path):
    def read_text(text, **options):
        (tmp_path / "held.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return empty.holdings(tmp_path / "held.csv", **options)

    return read_text


def shares(book):
    held = Counter()
    for position in book.positions:
        held[position.ticker] += position.shares
    return dict(held)


@pytest.mark.parametrize("saved", ["as exported", "in UTF-16", "as a workbook"])
@pytest.mark.parametrize(
    ("layout", "cash", "other", "currency"),
    [
        ("SCHWAB", 2500.25, 1872, "USD"),
        ("FIDELITY", 2500.25, -110, "USD"),
        ("VANGUARD", 2500.25, 915, "USD"),
        ("STATEMENT", 2500.25, -110, "USD"),
        ("FLEX", 2500.25, 0, "USD"),
        ("DEGIRO", 2500.25, 0, "EUR"),
        ("PIE", 0, 0, "USD"),
    ],
)
def test_each_layout_reads_in_an_empty_workspace(read, layout, cash, other, currency, saved):
    text = getattr(exports, layout)
    content = {
        "as exported": text,
        "in UTF-16": text.replace("\n", "\r\n").encode("utf-16"),
        "as a workbook": workbook(Positions=list(csv.reader(text.splitlines()))),
    }[saved]
    book = read(content, ticker_map=exports.ISINS)
    assert shares(book) == {"ACME": 120, "BOLT": 30}
    assert book.cash == pytest.approx(cash)
    assert book.other == other
    assert book.currency == currency
    assert book.conflicts == []


@pytest.mark.parametrize(
    "header",
    [
        "Product,Symbool/ISIN,Aantal,Slotkoers,Lokale waarde,,Waarde in EUR",
        "Producto,Symbol/ISIN,Cantidad,Precio de,Valor local,,Valor en EUR",
        "Produkt,Symbol/ISIN,Anzahl,Schlußkurs,Wert,,Wert in EUR",
    ],
)
def test_headings_in_other_languages(read, header):
    book = read(header + "\n" + exports.DEGIRO.partition("\n")[2], columns=exports.ISINS)
    assert shares(book) == {"ACME": 120, "BOLT": 30}
    assert book.positions[0].price == 38.2
    assert book.positions[0].value_currency == "USD"
    assert book.cash == 2500.25


def test_a_currency_can_share_its_cell_with_the_amount(read):
    book = read(
        "Produkt,Symbol/ISIN,Anzahl,Schlußkurs,Wert,Wert in EUR\n"
        'CASH & CASH FUND (EUR),,,,EUR -3.10,"-3,10"\nKILN PLC,KILN.L,1.200,"410,00",GBX 492000.00,"5800,00"\n'
    )
    assert shares(book) == {"KILN.L": 1200}
    assert book.positions[0].value_currency == "GBp"
    assert book.cash == -3.1
    assert book.conflicts == []


def test_every_line_is_a_position_or_cash_or_is_listed_with_its_reason(read):
    reasons = {row.line: row.reason for row in read(exports.SCHWAB).skipped}
    assert list(reasons) == [1, 3, 6, 7, 9, 11, 16, 17]
    assert reasons[6] == "not a stock: only its value counts"
    assert reasons[9] == "a total"
    history = read(exports.VANGUARD).skipped[-1]
    assert history.line == 10
    assert history.rows == 2
    assert "Trade Date" in history.reason


@pytest.mark.parametrize(
    ("rows", "held", "cash"),
    [
        ("SUM,Summit Stone,10,,400", {"SUM": 10}, 0),
        ("TOTAL,,10,40,400", {"TOTAL": 10}, 0),
        ("CASH,Pathway Financial,10,,", {"CASH": 10}, 0),
        ("CASH,,10,40,400", {"CASH": 10}, 0),
        ("USD,Ultra Chips Fund,10,40,400", {"USD": 10}, 0),
        ("CASH.TO,High Interest Cash ETF,10,50,500", {"CASH.TO": 10}, 0),
        ("NOK,,10,,", {"NOK": 10}, 0),
        ("USD,US Dollar,400,,", {}, 400),
        ("CASH,Rainy day,400,1,400", {}, 400),
        ("QDEP,Insured deposit sweep,400,1,400", {}, 400),
        ("Cash,,,,400\nCash available to trade,,,,350", {}, 400),
        ("Cash,400", {}, 400),
        ("Cash: $400", {}, 400),
        ("\nCurrency,Balance\nUSD,400", {}, 400),
        ('"Cash is insured up to $250,000."', {}, 0),
        ("Sum,,5,,50", {}, 0),
        ("BOLT,Bolt,-7", {"BOLT": -7}, 0),
    ],
)
def test_a_row_is_classified_by_what_it_has_and_not_only_by_its_label(read, rows, held, cash):
    book = read(f"Symbol,Name,Quantity,Price,Value\nACME,Acme,5,10,50\n{rows}\n")
    assert shares(book) == {"ACME": 5, **held}
    assert book.cash == cash


@pytest.mark.parametrize(
    ("rows", "held"),
    [
        ("ACME,,100,3000\nACME,2023-01-05,60,1700\nACME,2023-06-01,40,1300", 100),
        ("ACME,,100,3000\n,2023-01-05,60,1700\n,2023-06-01,40,1300", 100),
        ("ACME,,60,1700\nACME,,40,1300\nACME,,100,3000", 100),
        ("ACME,2022-03-01,100,3000\nACME,2023-01-05,60,1700\nACME,2023-06-01,40,1300", 200),
        ("ACME,,100,2000\nACME,2023-01-05,60,1700\nACME,2023-06-01,40,1300", 200),
        ("ACME,,50,1500\nACME,,50,1500", 100),
    ],
)
def test_lots_count_unless_a_summary_has_them(read, rows, held):
    assert shares(read(f"Symbol,Date Acquired,Quantity,Total Cost\n{rows}\n")) == {"ACME": held}


def test_lots_with_their_trade_dates_and_fees_are_no_history(read):
    text = (
        "Symbol,Trade Date,Purchase Price,Quantity,Commission\nACME,20230105,30,2,1\nACME,20230601,35,1,1\n"
    )
    assert shares(read(text)) == {"ACME": 3}


def test_a_subtotal_by_currency_is_not_cash(read):
    book = read("Currency,Note,Symbol,Quantity,Value\nUSD,,ACME,5,50\nUSD,Total,,,50\n")
    assert book.cash == 0
    assert book.skipped[0].reason == "a total"


def test_funds_with_no_ticker_in_a_table_of_their_own_count_at_their_value(read):
    book = read(
        exports.VANGUARD
        + "\nPlan Number,Fund Name,Shares,Price,Total Value\n55,Target 2050 Trust,10,60,600\n"
    )
    assert book.other == 915 + 600


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Trade Date,Symbol,Shares,Share Price\n2024-06-03,ACME,20,37", "as a history would"),
        ("Action,Ticker,No. of shares\nMarket buy,ACME,20", "as a history would"),
        (
            "Datum,Product,ISIN,Aantal,Koers,Order ID\n03-06-2024,ACME,US00000ACME1,20,37,a1",
            "as a history would",
        ),
        ("Date,Symbol,Quantity,Price\n2024-03-01,ACME,20,37\n2024-05-02,BOLT,-5,50", "as a history would"),
        (
            "\n".join(line for line in exports.STATEMENT.splitlines() if "Open Pos" not in line),
            "as a history would",
        ),
        ("Symbol,Quantity\nACME,100\nACME,60\nACME,40", "may be their summary"),
        ("Symbol,Amount,Price\nACME,100,38", "shares or money"),
        ('Symbol,Name,Quantity\nACME,"Acme,100\nBOLT,Bolt,30\n', "never closed"),
        ("Symbol;Quantity\nACME;1.200", "decimal or a thousands mark"),
        ("Papel,Cuantos\nACME,5", "--map ticker="),
    ],
    ids=range(10),
)
def test_what_is_no_book_or_is_ambiguous_is_refused(read, text, cause):
    with pytest.raises(CitedeskError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            exports.PIE.replace('"BOLT","Bolt Industries",1350,1500,150,30,"N/A","N/A"\n', ""),
            "total on line 3",
        ),
        (exports.SCHWAB.replace("$4,028.00", "$9,028.00"), "rows add up to 4,028.00"),
        (
            exports.STATEMENT.replace("Stock,6000,6084,0,6084", "Stock,6000,9084,0,9084"),
            "stocks worth 9,084.00",
        ),
        (exports.STATEMENT.replace('09:45:00",70', '09:45:00",700'), "lots of ACME add up to 750"),
        ("Symbol,Quantity\nACME,5\n\nSymbol,Quantity,Yield\nACME,5,2%", "tables of different kinds"),
        ("Cash balance,900\n\nSymbol,Quantity\nACME,5\nCash,400", "400.00 among the positions"),
        (
            "Date,Symbol,Quantity\n2024-05-31,ACME,5\nDate,Symbol,Quantity\n2024-06-14,ACME,8",
            "different dates",
        ),
        ("Account,Symbol,Quantity\nA1,ACME,5\n" * 2, "in the same account"),
        (exports.DEGIRO, "ISINs need tickers: US00000ACME1 (ACME INDUSTRIES)"),
    ],
    ids=range(9),
)
def test_a_file_that_disagrees_with_itself_says_so(read, text, cause):
    (conflict,) = read(text).conflicts
    assert cause in conflict


def test_map_names_columns_and_gives_tickers(read):
    book = read("Papel,Cuantos,Value\nAcme Inc,5,50\nXS000000BND7,1000,990", columns={
        "ticker": "Papel", "shares": "cuantos", "Acme Inc": "ACME", "XS000000BND7": "",
    })  # fmt: skip
    assert shares(book) == {"ACME": 5}
    assert book.other == 990
    with pytest.raises(CitedeskError, match="no column 'Units'"):
        read(exports.PIE, columns={"shares": "Units"})
    with pytest.raises(CitedeskError, match="'shars' in --map"):
        read(exports.PIE, columns={"shars": "Result"})
