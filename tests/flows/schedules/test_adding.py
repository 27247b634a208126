"""`schedule add` checks what it can, and says how to set the schedule going."""

import subprocess
from pathlib import Path

import pytest

from citedesk import CitedeskError, Workspace
from citedesk.flows.schedules.crontab import crontab_line
from tests.flows.schedules.helpers import PRICE, WEEKLY, add, configure, friday, tick, use_model
from tests.support.webhook_server import TOKEN


def test_it_prints_the_next_times_the_line_for_cron_and_what_cron_would_lack(workspace, clock, hook, cli):
    added = cli("schedule", "add", *WEEKLY, "acme")
    assert added.code == 0
    for day in ("14", "21", "28"):
        assert f"Fri 2024-06-{day} 16:30 EDT" in added.out
    assert f"--home {workspace.home} schedule run" in added.out
    assert str(workspace.home / ".env") in added.out
    assert "cron will not see" in added.err
    assert "CITEDESK_SEND_TO" in added.err
    assert "the SEC asks for a name" in added.err
    (listed,) = cli("schedule", "list", "--json").json["schedules"]
    assert (listed["plan"]["tickers"], listed["plan"]["to"]) == (["ACME"], ["default"])


@pytest.mark.parametrize("home", ["/a b/c", "/it's/$HOME/`x`", "/50% off/%"])
def test_the_line_for_cron_survives_any_folders_name(home):
    command = crontab_line(Path(home)).split(" ", 5)[5]
    assert "%" not in command.replace("\\%", "")
    as_cron_gives_it = command.replace("\\%", "%")
    words = subprocess.check_output(
        ["sh", "-c", f"printf '%s\\n' {as_cron_gives_it}"], text=True
    ).splitlines()
    assert Path(words[0]).is_absolute()
    assert Path(words[0]).is_file()
    assert words[-4:] == ["--home", home, "schedule", "run"]


def test_every_fault_is_reported_at_once(workspace, server, cli):
    use_model(workspace, server, PRICE)
    flags = ["--watchlist", "absent", "--to", "team", "--analyze", 2, "--max-cost", 1]
    refused = cli("schedule", "add", "weekly", "fortnightly", *flags)
    assert refused.code == 2
    for fault in ("no watchlist named 'absent'", "is not a calendar", "team", "--max-monthly-cost"):
        assert fault in refused.err
    assert workspace.schedules.list() == []


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"name": "two\nlines"}, "bad_option"),
        ({"when": "Saturdays after the close"}, "bad_calendar"),
        ({"exchange": "Atlantis"}, "unknown_exchange"),
        ({"tickers": ["not a symbol"]}, "bad_option"),
        ({"holdings": "absent.csv"}, "not_found"),
        ({"analyze": "some"}, "bad_option"),
        ({"max_cost": 5, "max_monthly_cost": 1}, "bad_option"),
        ({"max_cost": 1, "max_monthly_cost": float("inf")}, "bad_option"),
        ({"reflect": True}, "model_needed"),
        ({"database": "postgresql://ana:secret@127.0.0.1/desk"}, "bad_option"),
    ],
)
def test_a_bad_plan_is_refused(workspace, options, code):
    with pytest.raises(CitedeskError) as refusal:
        workspace.schedules.add(**{"name": "weekly", "when": "Fridays", "tickers": ["ACME"]} | options)
    assert refusal.value.code == code


def test_only_a_paid_model_that_is_called_needs_caps(workspace, server):
    use_model(workspace, server)
    add()
    with pytest.raises(CitedeskError, match="price of compat:mock is unknown"):
        add(analyze=1, max_cost=1, max_monthly_cost=4, replace=True)
    use_model(workspace, server, 'prices."compat:mock" = { input = 0, output = 0 }')
    assert add(analyze=1, replace=True).schedule.plan.max_cost is None
    configure(workspace, 'verifier = "compat:mock"', f'base_url = "{server.url}/v1"', PRICE)
    with pytest.raises(CitedeskError, match="needs a cap"):
        add(analyze=1, replace=True)
    assert server.calls == []


def test_a_name_is_taken_until_it_is_replaced_or_removed(workspace, cli):
    add()
    assert "--replace" in cli("schedule", "add", *WEEKLY).err
    assert add(["CRUX"], replace=True).schedule.plan.tickers == ["CRUX"]
    assert "They are: weekly" in cli("schedule", "remove", "weakly").err
    assert cli("schedule", "remove", "weekly").code == 0
    assert "no schedules" in cli("schedule", "list").out


def test_files_are_found_from_any_folder_and_read_at_each_run(workspace, clock, monkeypatch):
    Path("list.txt").write_text("ACME")
    Path("book.csv").write_text("Symbol,Quantity\nBOLT,10\n")
    add(None, watchlist="list.txt", holdings=Path("book.csv"))
    Path("list.txt").write_text("ACME\nCRUX")
    monkeypatch.chdir(workspace.home)
    clock.move_to(friday(0))
    digest = workspace.runs.result(tick()[0].digest)
    assert {stock.ticker for stock in [*digest.stocks, *digest.quiet]} == {"ACME", "BOLT", "CRUX"}


def test_the_exchange_is_that_of_most_of_the_stocks(empty):
    plan = empty.schedules.add(*WEEKLY, ["VOD.L", "BP.L", "AAPL"]).schedule.plan
    assert (plan.exchange, plan.zone) == ("XLON", "Europe/London")


def test_no_address_is_stored_or_shown(workspace, clock, hook, cli):
    refused = cli("schedule", "add", *WEEKLY, "--to", hook.address)
    assert refused.code == 2
    hook.script.append(403)
    add()
    (run,) = Workspace().schedules.run("weekly", now=True)
    assert run.delivery == "retrying"
    stored = b"".join(file.read_bytes() for file in workspace.home.rglob("*") if file.is_file())
    assert TOKEN not in refused.err + cli("schedule", "list").out + stored.decode("latin-1")
