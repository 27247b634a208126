"""A run replays from its recorded replies, with no model."""

import pytest

from citedesk import Workspace
from tests.journal.edits import edit_journal
from tests.support.markets import DAY
from tests.support.model_server import Raw, answer


@pytest.mark.parametrize("flow", ["analyze", "brief"])
@pytest.mark.parametrize("model", ["rules", "simulated", "compat:mock"])
def test_an_exported_run_replays_and_verifies_anywhere(workspace, server, tmp_path, flow, model):
    def uneven(call):
        if call.role == "news":
            return Raw(status=500)
        return None if "rejected" in call.text else answer(call, "It made $777 billion.")

    server.behave = uneven
    original = getattr(workspace, flow)(
        "ACME", DAY, retries=1, lang="es", **server.options | {"model": model}
    )
    path, calls = workspace.runs.export(original.run_id), len(server.calls)
    elsewhere = Workspace(tmp_path / "elsewhere")
    again = elsewhere.runs.replay(path)
    assert again.identical
    assert again.report == original.report
    assert again.changed_prompts == []
    assert len(server.calls) == calls
    assert elsewhere.runs.verify(path).problems == []


def test_a_capped_run_replays_as_far_as_it_got(workspace, server):
    workspace.analyze("ACME", DAY, max_calls=5, **server.options)
    again = workspace.runs.replay("last")
    assert again.outcome == "capped"
    assert again.identical


def test_a_changed_reply_shows_in_the_replay(workspace, server, cli):
    workspace.brief("ACME", DAY, **server.options)
    edit_journal(workspace, "UPDATE calls SET reply = replace(reply, 'mixed', 'grand')")
    assert cli("runs", "replay", "last").code == 1
