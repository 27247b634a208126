"""A broker's list of positions is read right or refused."""

import pytest

from citedesk import CitedeskError
from citedesk.ingest.holdings import read_holdings
from tests.ingest.helpers import workbook
from tests.support.markets import DAY


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Symbol,Side,Quantity\nACME,Long,100\nBOLT,Short,50\nCash,,9", ([100, -50], 9)),
        ("Symbol,Quantity,Price,Balance\nACME,100,5,500\nCash,,,9", ([100], 9)),
        ("Symbol,Quantity,Price\nACME,100,5\nCash,1,9", ([100], 9)),
        ("Symbol,Quantity,Value\nACME,100,5\nTotal Cash,,9\nTotal,,14", ([100], 9)),
        ("Symbol,Quantity,Value\nACME,100,5\nVMFXX,9,9\nCash Total,,9\nACME 06/21/2024 50 C,1,3", ([100], 9)),
        ("Symbol,Quantity,Market Value ($000)\nACME,100,5\nCash,,9", ([100], 9_000)),
        ("Valor;Cantidad\nACME;100\nSaldo;9", ([100], 9)),
        (
            workbook(
                IRA=[["Symbol", "Qty"], ["ACME", 100]], Taxable=[["Symbol", "Qty"], ["BOLT", 5], ["Cash", 9]]
            ),
            ([100, 5], 9),
        ),
    ],
    ids=range(8),
)
def test_holdings_read_right(tmp_path, text, expected):
    (tmp_path / "held").write_bytes(text if isinstance(text, bytes) else text.encode())
    found = read_holdings(tmp_path / "held")
    assert ([position.shares for position in found.positions], found.cash) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Action,Symbol,Quantity\nBuy,ACME,100\nSell,ACME,60", "as a history would"),
        ("Date,Symbol,Quantity\n2024-03-01,ACME,100\n2024-04-01,ACME,100", "as a history would"),
        ("Symbol,Quantity,Extra\nACME,100,\nCash,,9", "cash has no amount"),
        ("Symbol,Quantity,Value\nACME,100,3820\nStocks,,3820", "No prices for 'STOCKS'"),
        ("Symbol,Quantity,Value,Currency\nACME,100,3820,USD\nCash,,9,JPY", "no rate from USD to JPY"),
        ("Símbolo;Títulos;Valoración\nACME;100;\nEfectivo;;50.000,00 €", "no rate from USD to EUR"),
        ("ticker,weight\nACME,25%\nBOLT,20", "2000% of the book"),
    ],
)
def test_holdings_refused(workspace, tmp_path, text, cause):
    (tmp_path / "held.csv").write_text(text, encoding="utf-8")
    with pytest.raises(CitedeskError, match=cause):
        workspace.propose(["ACME"], DAY, holdings="held.csv")
