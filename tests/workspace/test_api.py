"""The public API as its readers meet it: hints, docstrings, reprs and keywords."""

import ast
import asyncio
import inspect
import re
import textwrap
import typing
import warnings

import pytest
from pydantic import BaseModel

import citedesk
from citedesk import (
    CitedeskError,
    Conversation,
    Imports,
    Jobs,
    Runs,
    UnusedSettingWarning,
    Watchlists,
    Workspace,
)
from tests.support.markets import DAY, prices
from tests.support.model_server import Raw, varied

METHODS = {
    f"{owner.__name__}.{name}": member
    for owner in (Workspace, Runs, Imports, Jobs, Watchlists, Conversation)
    for name, member in inspect.getmembers(owner)
    if inspect.isfunction(member) and not name.startswith("_")
}
DOCUMENTED = {name: method for name, method in METHODS.items() if not name.endswith("_async")}
NOT_RUN = {"Workspace.fetch", "Workspace.serve_mcp", "Workspace.demo"}
"""These need the outside world, never end or take long, and have tests of their own."""
IN_THE_TEST_MARKET = {"AAPL": "ACME", "MSFT": "BOLT", "2025-05-09": DAY, "2025-0": "2024-0"}


def test_every_hint_resolves():
    for name in citedesk.__all__:
        item = getattr(citedesk, name)
        assert item.__name__ == name
        typing.get_type_hints(item)
        for member in vars(item).values():
            function = member.fget if isinstance(member, property) else member
            if inspect.isfunction(function) and function.__module__.startswith("citedesk"):
                typing.get_type_hints(function)


def test_every_record_within_a_public_one_is_public():
    def records_in(annotation):
        if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
            yield annotation
        for argument in typing.get_args(annotation):
            yield from records_in(argument)

    public = {record for name in citedesk.__all__ for record in records_in(getattr(citedesk, name))}
    within = {
        inner
        for record in public
        for field in record.model_fields.values()
        for inner in records_in(field.annotation)
    }
    assert within - public == set()


@pytest.mark.parametrize("name", DOCUMENTED)
def test_a_docstring_explains_each_argument_and_its_example_runs(name, workspace, server, tmp_path):
    text = inspect.getdoc(DOCUMENTED[name])
    arguments = [
        argument for argument in inspect.signature(DOCUMENTED[name]).parameters if argument != "self"
    ]
    assert re.findall(r"^    \**(\w+): ", text.partition("Example:")[0], re.M) == arguments
    example = textwrap.dedent(text.partition("Example:\n")[2])
    for old, new in IN_THE_TEST_MARKET.items():
        example = example.replace(old, new)
    code = compile(example, name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    assert name.partition(".")[2] in example
    if name in NOT_RUN:
        return
    prices("ACME", [50]).drop("ticker").write_csv(tmp_path / "prices.csv")
    (tmp_path / "watchlist.txt").write_text("ACME\n")
    server.behave = lambda call: Raw("It is calm.") if call.tools else varied(call)
    priced = Workspace(base_url=server.options["base_url"], prices={"compat:mock": {"input": 1, "output": 1}})
    if name.startswith("Runs"):
        priced.analyze("ACME", DAY)
    if running := eval(code, {"workspace": priced, "MODEL": "compat:mock"}):
        asyncio.run(running)


def test_an_async_form_takes_what_its_blocking_form_takes():
    calls_a_model = (
        "analyze analyze_many brief brief_many propose extract score_tone backtest chat doctor run_flow"
    )
    for name in [*(f"Workspace.{name}" for name in calls_a_model.split()), "Runs.resume", "Runs.score"]:
        assert inspect.iscoroutinefunction(METHODS[f"{name}_async"]), name
        assert inspect.signature(METHODS[f"{name}_async"]) == inspect.signature(METHODS[name]), name


def test_an_async_backtest_leaves_the_loop_free_and_gives_the_same_result(workspace):
    async def both():
        work, turns = asyncio.ensure_future(workspace.backtest_async(runs=2)), 0
        while not work.done():
            turns += 1
            await asyncio.sleep(0)
        return work.result(), turns

    result, turns = asyncio.run(both())
    assert turns > 10
    assert result.strategies == workspace.backtest(runs=2).strategies


def test_a_setting_that_has_no_effect_is_accepted_with_one_warning_at_the_callers_line(workspace):
    with pytest.warns(UnusedSettingWarning, match=r"evidence\(\) does not use the setting runner"):
        assert workspace.evidence("ACME", DAY, runner="openai").ticker == "ACME"
    with pytest.warns(UnusedSettingWarning, match="max_upload_mb"), workspace.mcp_server(max_upload_mb=1):
        pass
    with pytest.warns(UnusedSettingWarning) as caught:
        workspace.analyze("ACME", DAY, max_position=0.2)
    assert [warning.filename for warning in caught] == [__file__]
    with warnings.catch_warnings(action="error"):
        workspace.evidence("ACME", DAY, runner=None, benchmark="BOLT")
    with pytest.raises(CitedeskError, match="Did you mean benchmark"):
        workspace.evidence("ACME", DAY, benchmrk="BOLT")


def test_a_repr_is_short_and_says_what_it_is(workspace):
    analysis = workspace.analyze("ACME", DAY)
    results = [analysis, analysis.evidence, workspace.runs.get("last"), workspace.backtest(runs=1)]
    results += [workspace.coverage(), workspace.propose(["ACME"], DAY), workspace.brief("ACME", DAY)]
    for result in results:
        assert len(repr(result)) < 500, type(result)
    assert f"Analysis(run_id='{analysis.run_id}', ticker='ACME', as_of={DAY}, outcome='published'" in repr(
        analysis
    )
