"""The `calculate` tool reads facts, cells and other stocks through the clock."""

import asyncio
from datetime import UTC, datetime

import pytest

from citedesk import CitedeskError, Workspace
from citedesk.evidence.gather import GathererCache
from citedesk.tools.clock import Clock
from citedesk.tools.loading import BUILT_IN
from tests.support.markets import DAY

CUTOFF = datetime(2024, 6, 14, 20, tzinfo=UTC)


@pytest.fixture
def call(workspace: Workspace):
    clock = Clock(workspace._runtime.present, GathererCache(), workspace.settings, CUTOFF)

    def run(name, **arguments):
        return asyncio.run(BUILT_IN[name].run(BUILT_IN[name].validate({"ticker": "acme"} | arguments), clock))

    return run


def test_it_calculates_with_facts_cells_and_other_stocks(workspace, call):
    acme, bolt = (workspace.evidence(ticker, DAY) for ticker in ("ACME", "BOLT"))
    found = call("calculate", formula="close / bolt.close - 1")
    assert found["formula"] == "close / BOLT.close - 1"
    assert found["result"]["value"] == pytest.approx(
        100 * (acme.facts["close"].value / bolt.facts["close"].value - 1)
    )
    assert (found["result"]["unit"], found["result"]["label"]) == ("%", "Close / BOLT Close − 1")
    assert [operand["id"] for operand in found["operands"]] == ["close", "BOLT.close"]

    *_, before, last = acme.exhibits[0].rows[0].cells
    change = call("calculate", formula=f"{last.id} - {before.id}")["result"]
    assert (change["value"], change["unit"]) == (pytest.approx(last.value - before.value), "USD")


def test_it_keeps_to_the_clock(call):
    earlier = call("calculate", formula="close - BOLT.close", as_of="2024-05-01")
    assert {operand["period"] for operand in earlier["operands"]} == {"2024-05-01"}
    with pytest.raises(CitedeskError, match="after the cutoff"):
        call("calculate", formula="close - sma_50", as_of="2024-06-17")


@pytest.mark.parametrize(
    ("formula", "fix"),
    [
        ("close / sma50", "nearest are sma_50"),
        ("close / BOLT.clse", "nearest are BOLT.close"),
        ("close / ZZZZ.close", "ZZZZ"),
        ("close * 1.2", "typed number"),
        ("mean(" + ", ".join(f"S{n}.close" for n in range(8)) + ")", "7 other stocks"),
    ],
)
def test_a_bad_formula_comes_back_with_the_fix(call, formula, fix):
    with pytest.raises(CitedeskError, match=fix):
        call("calculate", formula=formula)


def test_the_checking_tool_declares_and_returns_what_it_could_not_check(call):
    assert "unchecked" in BUILT_IN["check_claims"].output_schema["properties"]
    assert call("check_claims", text="")["unchecked"] == []
