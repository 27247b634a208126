"""`analyze --fetch` gets the exchange rates that a book needs."""

from tests.support.vendor_server import chart


def test_the_rates_come_with_the_stocks(vendors, cli, tmp_path):
    rate = chart("EURUSD=X", [1.25] * 60)
    rate["chart"]["result"][0]["meta"] |= {
        "instrumentType": "CURRENCY",
        "exchangeName": "CCY",
        "exchangeTimezoneName": "Europe/London",
    }
    vendors.routes |= {"/chart/ACME": chart("ACME", [25.0] * 60), "/chart/EURUSD=X": rate}
    (tmp_path / "held.csv").write_text("ISIN,Quantity\nUS00000ACME1,100\nEUR,500\n")
    done = cli("analyze", "--holdings", "held.csv", "--map", "US00000ACME1=ACME", "--fetch")
    assert done.code == 0, done.err
    assert vendors.asked("/chart/EURUSD=X")
    assert "for 2,500 EUR" in done.out
