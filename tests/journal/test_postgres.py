"""The journal and the checkpoints can be kept in PostgreSQL."""

import json

from citedesk import Workspace
from tests.support.markets import DAY


def test_the_journal_and_checkpoints_in_postgres(workspace, postgres, server):
    shared = Workspace(database=postgres, **server.options)
    capped = shared.analyze("ACME", DAY, max_calls=5, review=True)
    assert (
        Workspace(database=postgres).runs.resume(capped.run_id[:12], max_calls=20).outcome
        == "awaiting_review"
    )
    assert shared.runs.approve("last", by="Ana").outcome == "published"
    assert len(server.calls) == 12
    assert shared.runs.verify("last").ok
    assert shared.runs.replay("last").identical
    assert len(shared.runs.list()) == 1
    assert shared.runs.totals()[0].usage.calls == 12
    assert postgres not in json.dumps(shared.runs.get("last").to_json())
    assert not list(workspace.home.glob("*.sqlite"))
