"""Holdings are read from the files that brokers export."""

import pytest

from citedesk.ingest.holdings import read_holdings


@pytest.mark.parametrize(
    "text",
    [
        '"Positions as of 06/14/2024"\n\n"Symbol","Description","Qty (Quantity)","Mkt Val (Market Value)"\n'
        '"ACME","Acme","1,200","$9.00"\n"BRK/B","B","-5","-$1.00"\n"Cash & Cash Investments","--","--","$2,500.50"\n'
        '"Account Total","--","--","$9,999"\n\n"Small print, and more of it"\n',
        "Símbolo;Títulos;Precio medio\nACME;1.200;12,5\nBRK.B;-5;\nEfectivo;2.500,5;\n",
        "Symbol,Quantity,Current Value\nSPAXX**,,$2500.50\nACME,1200,\nbrk-b,(5),\n",
    ],
)
def test_brokers_files(tmp_path, text):
    (tmp_path / "held.csv").write_text(text, encoding="utf-8")
    found = read_holdings(tmp_path / "held.csv")
    assert [(p.ticker, p.shares) for p in found.positions] == [("ACME", 1200), ("BRK-B", -5)]
    assert found.cash == 2500.5


@pytest.mark.parametrize(
    "text", ["weight\nACME,0.25", "weight\nACME,25", "weight\nACME,25%", "Peso (%)\nACME,25"]
)
def test_weights_in_any_unit(tmp_path, text):
    (tmp_path / "held.csv").write_text(f"ticker,{text}\n")
    assert read_holdings(tmp_path / "held.csv").positions[0].weight == 0.25
