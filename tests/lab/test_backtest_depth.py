"""A backtest runs the short desk unless it is told otherwise, and says which it ran."""

from pathlib import Path

import pytest

from citedesk import CitedeskError, Workspace
from tests.lab.helpers import PRICED
from tests.support.filings import annual_report, load_document
from tests.support.long_answers import is_long
from tests.support.markets import DAY
from tests.support.model_server import varied

SMALL = {"start": "2024-05-28", "end": DAY, "universe": "ACME,BOLT", "runs": 1}


def test_each_depth_has_its_own_prompts_quote_and_cache(workspace, server):
    load_document(workspace, "2023.htm", annual_report(2023), "2024-02-20")
    server.behave, options = varied, SMALL | server.options | PRICED
    quick = Workspace(depth="full").backtest(max_calls=99, **options)
    assert quick.model.depth == quick.settings["depth"] == "quick"
    assert "ran at quick depth" in Path(quick.files["html"]).read_text(encoding="utf-8")
    assert not any(is_long(call) or "<passages>" in call.text for call in server.calls)

    server.calls.clear()
    server.characters_per_token = 3
    offer = workspace.quote(depth="full", **options)
    capped = workspace.backtest(depth="full", max_calls=20, **options)
    full = workspace.runs.resume(capped.run_id, max_calls=99)
    assert (offer.depth, offer.cached, offer.expected.calls) == ("full", 0, len(server.calls))
    assert offer.expected.input_tokens == pytest.approx(full.usage.input_tokens, rel=0.15)
    assert full.usage.cost_usd < offer.ceiling.cost_usd
    assert "ran at full depth" in Path(full.files["html"]).read_text(encoding="utf-8")
    assert full.model.rows[0].abandoned == 0
    assert [comparison.differs for comparison in full.model.comparisons] == ["depth = quick"]
    assert all(is_long(call) for call in server.calls if call.role != "solo")
    of_acme = [call.text for call in server.of("fundamental") if "Stock: ACME" in call.text]
    assert of_acme
    assert all("<tables>" in text and "<passages>" in text for text in of_acme)

    for depth in ("full", "auto"):
        assert workspace.quote(depth=depth, **options).expected.calls == 0


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        ({"pack": 2}, "--pack shortens"),
        ({"blind": True}, "--blind cannot mask"),
        ({"model": "rules"}, "real model"),
    ],
)
def test_what_cannot_go_with_full_depth_is_refused(workspace, server, settings, fault):
    with pytest.raises(CitedeskError, match=fault):
        workspace.backtest(depth="full", **SMALL | server.options | settings)
