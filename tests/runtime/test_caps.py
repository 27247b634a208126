"""The lowest cap that applies holds, however the work is continued. Only an explicit cap raises a recorded one."""

import asyncio
import json

import pytest

from citedesk import Workspace
from citedesk.web.services.requests import Caps
from citedesk.web.services.service import Service
from tests.support.markets import DAY
from tests.support.model_server import Raw, script, varied

BACKTEST = {"start": "2024-05-28", "end": DAY, "universe": "ACME,BOLT", "pack": 2}
STARTS = {
    "analyze": lambda workspace, **settings: workspace.analyze("ACME", DAY, **settings),
    "brief": lambda workspace, **settings: workspace.brief("ACME", DAY, **settings),
    "backtest": lambda workspace, **settings: workspace.backtest(**BACKTEST, **settings),
}


@pytest.mark.parametrize("kind", STARTS)
def test_a_resumed_run_keeps_to_the_workspaces_cap_without_recording_it(workspace, server, kind):
    server.behave = lambda call: Raw("no", status=401)
    failed = STARTS[kind](workspace, max_calls=500, **server.options)
    server.behave = varied
    server.calls.clear()
    assert Workspace(max_calls=0).runs.resume(failed.run_id).outcome == "capped"
    assert server.calls == []
    assert workspace.runs.resume(failed.run_id).outcome == "published"


@pytest.mark.parametrize("kind", STARTS)
def test_only_an_explicit_cap_raises_a_recorded_one(workspace, server, kind):
    server.behave = varied
    capped = STARTS[kind](workspace, max_calls=0, **server.options)
    assert Workspace(max_calls=500).runs.resume(capped.run_id).outcome == "capped"
    assert server.calls == []
    assert Workspace(max_calls=0).runs.resume(capped.run_id, max_calls=500).outcome == "published"


def test_a_run_that_is_started_again_with_other_settings_keeps_to_the_workspaces_cap(workspace, server):
    first = workspace.analyze("ACME", DAY, **server.options)
    server.calls.clear()
    assert Workspace(max_calls=2).runs.resume(first.run_id, rounds=2).outcome == "capped"
    assert len(server.calls) == 2


@pytest.mark.parametrize("cap", [{"max_calls": 1}, {"max_cost": 0}])
def test_a_continued_conversation_keeps_to_the_workspaces_cap(workspace, server, cap):
    server.behave = script("Hello.")
    chat = workspace.chat("Hi", prices={"compat:mock": {"input": 1, "output": 1}}, **server.options)
    assert Workspace(**cap).chat("More", run=chat.run_id).outcome == "capped"
    assert len(server.calls) == 1
    assert workspace.chat("More", run=chat.run_id).outcome == "success"


@pytest.mark.parametrize(("of_workspace", "of_provider"), [(0, 50), (50, 0)])
def test_a_providers_table_can_lower_a_cap_and_never_raise_it(workspace, server, of_workspace, of_provider):
    table = server.options | {"max_calls": of_provider}
    rows = "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items())
    (workspace.home / "citedesk.toml").write_text(f"max_calls = {of_workspace}\n[providers.p]\n{rows}")
    server.behave = script("Hello.")
    assert Workspace().chat("Hi", {"lineId": "l", "providerConfigId": "p"}).outcome == "capped"
    assert server.calls == []


def test_continued_work_keeps_to_its_providers_current_cap(workspace, server):
    def allow(calls):
        rows = "".join(f"{key} = {json.dumps(value)}\n" for key, value in server.options.items())
        (workspace.home / "citedesk.toml").write_text(f'[providers.p]\n{rows}max_calls = "{calls}"\n')
        return Workspace()

    server.behave = lambda call: Raw("Hello.") if call.tools else None
    chat = allow(50).chat("Hi", {"lineId": "l", "providerConfigId": "p"})
    assert allow(1).chat("More", run=chat.run_id).outcome == "capped"

    capped = allow(3).analyze("ACME", DAY, **Workspace().provider("p"))
    service = Service(Workspace())
    with service.tasks.worker:
        task = asyncio.run(service.conversations.ended(service.resume(capped.run_id, Caps(max_calls=100))))
    assert task.runs == [capped.run_id]
    assert workspace.runs.summary(capped.run_id).usage.calls == 3
