"""The desk's verifier can send back a point that code passed, and its calls are like any others."""

import pytest

from citedesk import CitedeskError
from tests.support.markets import DAY
from tests.support.model_server import Raw
from tests.support.verifying import statements, verifying

TRUE, DOUBTED = "It closed at {close}.", "After a recall, it closed at {close}."
INVENTED, MENDED = "Volatility is 777.77%.", "Volatility is {volatility_20d}."


def points(*texts):
    return {"points": [{"text": text, "cites": ["close"]} for text in texts]}


def reviewed(server):
    return [
        [case["statement"] for case in asked.values()] for asked in map(statements, server.calls) if asked
    ]


@pytest.fixture
def options(server):
    judge = verifying({"recall": "contradicted"}, otherwise="supported")
    server.behave = lambda call: (
        judge(call) or (points(MENDED) if "KEPT" in call.text else points(TRUE, DOUBTED))
    )
    return server.options | {"verifier": "compat:judge"}


def test_a_contradiction_is_mended_and_the_run_replays(workspace, server, options):
    brief = workspace.brief("ACME", DAY, **options)
    close, volatility = (point.text for point in brief.notes[0].points)
    assert reviewed(server) == [[close, f"After a recall, i{close[1:]}"], [volatility]]
    assert "the verifier compat:judge finds that it contradicts close" in server.calls[2].text
    assert brief.to_json()["verifier"] == "compat:judge"
    assert "The verifier compat:judge gave a second opinion" in brief.report
    assert workspace.runs.replay("last").identical
    assert workspace.runs.verify("last").ok
    assert brief.usage.calls == len(server.calls) == 4


def test_it_cannot_pass_what_code_refused(workspace, server, options):
    server.behave = lambda call: verifying(otherwise="supported")(call) or points(INVENTED)
    assert workspace.brief("ACME", DAY, **options).outcome == "abandoned"
    assert reviewed(server) == []


def test_a_cap_at_the_verifier_stops_the_run_and_no_call_is_repeated(workspace, server, options):
    capped = workspace.brief("ACME", DAY, max_calls=3, **options)
    assert (capped.outcome, capped.report) == ("capped", None)
    assert workspace.runs.replay("last").outcome == "capped"
    assert len(workspace.runs.resume("last", max_calls=9).notes[0].points) == 2
    assert len(server.calls) == 4


def test_nothing_is_published_if_the_verifier_fails(workspace, server, options):
    server.behave = lambda call: Raw("Hmm.")
    result = workspace.analyze("ACME", DAY, **options | {"model": "rules"})
    assert (result.outcome, result.report) == ("error", None)


def test_the_quote_covers_a_decisions_reviews(workspace, server, options, cli):
    server.behave = verifying()
    options |= {"model": "rules"}
    quote = workspace.quote_flow("analyze", ["ACME"], DAY, **options)
    flags = ["--verifier", "compat:judge", "--base-url", options["base_url"]]
    result = cli("analyze", "ACME", "--as-of", DAY, *flags, "--json").json
    assert 0 < result["usage"]["calls"] <= quote.expected.calls == 12 < quote.ceiling.calls
    assert "No model was used" not in result["report"]


def test_a_report_says_that_no_verifier_ran(workspace):
    brief = workspace.brief("ACME", DAY)
    assert brief.to_json()["verifier"] is None
    assert "No verifier gave a second opinion." in brief.report


def test_a_backtest_refuses_a_verifier(workspace):
    with pytest.raises(CitedeskError, match="takes no verifier"):
        workspace.backtest(verifier="compat:judge")
