"""Notes with chosen calls and conditions, journalled without running the desk."""

from citedesk.journal import new_run_id
from citedesk.records.journal import DecisionSummary

RATINGS = {"buy": 2, "hold": 0, "sell": -2}


def publish_note(
    workspace, as_of, call="hold", *formulas, ticker="ACME", model="a-model", outcome="published"
):
    """A note with no formula, such as `close < 90`, is a quick report. It returns the run's id."""
    runtime, run_id = workspace._runtime, new_run_id()
    evidence = runtime.gatherers.of(runtime.present().on(ticker, as_of), runtime.settings).evidence(ticker)
    conditions = [
        {"fact": fact, "comparison": sign, "threshold": float(level), "moves_to": "sell"}
        for fact, sign, level in map(str.split, formulas)
    ]
    documents = {
        "evidence": evidence.model_dump(mode="json"),
        "depth": {"depth": "full" if formulas else "quick"},
    }
    about = {"model": model, "ticker": evidence.ticker, "as_of": evidence.as_of}
    runtime.journal.start(run_id, "analyze", settings={}, documents=documents, **about)
    result = {
        "model": model,
        "decision": {"rating": RATINGS[call]},
        "note": {"conditions": conditions},
        "notes": [] if model == "rules" else [{"conditions": conditions}],
    }
    runtime.journal.finish(run_id, outcome, None, result, summary=DecisionSummary(rating=RATINGS[call]))
    return run_id
