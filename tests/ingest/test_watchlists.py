"""Named watchlists are plain files that stay inside their folder, and exports from other programs are read."""

import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest

from citedesk import CitedeskError, Workspace
from citedesk.ingest.watchlist import read_watchlist
from tests.support.markets import DAY


def file_of(workspace, name, text):
    (workspace.home / "watchlists").mkdir(parents=True, exist_ok=True)
    file = workspace.home / "watchlists" / f"{name}.txt"
    file.write_text(text, encoding="utf-8")
    return file


def test_the_commands_keep_a_list_that_any_watchlist_flag_takes(workspace, cli, tmp_path):
    (tmp_path / "more.csv").write_text("Symbol,Name\nBOLT,Bolt\nACME,Acme\n")
    added = cli("watchlist", "add", "My picks", "acme", "brk.b")
    assert "no prices for BRK-B" in added.err
    more = cli("watchlist", "add", "my PICKS", "--from", "more.csv", "--json").json
    assert (more["tickers"], more["unchanged"], more["unknown"]) == (
        ["ACME", "BRK-B", "BOLT"],
        ["ACME"],
        ["BRK-B"],
    )
    assert "Not on the list: CRUX" in cli("watchlist", "remove", "my picks", "BRK/B", "BOLT", "CRUX").out
    assert "Acme Industries" in cli("watchlist", "show", "my picks").out
    assert "ACME" in cli("brief", "--watchlist", "my picks", "--as-of", DAY).out
    assert "Did you mean 'My picks'" in cli("brief", "--watchlist", "my pics").err
    assert "which had ACME" in cli("watchlist", "delete", "my picks").out
    assert cli("watchlist", "list", "--json").json["watchlists"] == []


def test_a_file_comes_before_a_name_and_a_folder_does_not(empty, tmp_path):
    for name in ("file", "folder"):
        empty.watchlists.save(name, ["ACME"])
    (tmp_path / "file").write_text("BOLT")
    (tmp_path / "folder").mkdir()
    assert (empty.watchlist("file"), empty.watchlist("folder")) == (["BOLT"], ["ACME"])


@pytest.mark.parametrize(
    "name",
    ["../out", "a/b", "a\\b", "C:x", "..", ".lock", "", "end.", "nul", "COM1.x", "a.csv", "a\n", "a" * 61],
)
def test_a_name_that_is_no_safe_file_name_is_refused(empty, name):
    with pytest.raises(CitedeskError, match="cannot name a watchlist"):
        empty.watchlists.add(name, ["ACME"])
    assert not (empty.home / "watchlists").exists()


def test_capitals_and_the_form_of_an_accent_do_not_make_another_list(empty):
    file_of(empty, unicodedata.normalize("NFD", "Energía"), "ACME\n")
    assert empty.watchlists.add("ENERGÍA", "bolt,crux").tickers == ["ACME", "BOLT", "CRUX"]
    assert [one.name for one in empty.watchlists.list()] == ["Energía"]


def test_an_edit_keeps_what_a_person_wrote(empty):
    file = file_of(empty, "mine", "# Banks, mostly\nacme, brk.b, BOLT  # not CRUX or BOLT\nCRUX # sold\nNA")
    empty.watchlists.save("mine", ["ACME", "BOLT", "NA", "DYNA"])
    assert file.read_text() == "# Banks, mostly\nacme, BOLT  # not CRUX or BOLT\nNA\nDYNA\n"


def test_a_list_that_is_broken_empty_or_a_table_says_so(empty):
    file_of(empty, "broken", "ACME (cheap)\n")
    file_of(empty, "table", "Symbol,Name\nACME,Acme\n")
    empty.watchlists.save("empty", [])
    assert [(one.tickers, bool(one.problem)) for one in empty.watchlists.list()] == [
        ([], True),
        ([], False),
        (["ACME"], False),
    ]
    with pytest.raises(CitedeskError, match="is empty"):  # or a command would take the whole universe
        empty.watchlist("empty")
    with pytest.raises(CitedeskError, match="spoil"):
        empty.watchlists.add("table", ["BOLT"])
    assert "(cheap)" in empty.watchlists.delete("broken").problem


def test_writers_at_once_lose_nothing(empty):
    names = [f"T{number}" for number in range(12)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda name: Workspace(empty.home).watchlists.add("shared", [name]), names))
    assert sorted(empty.watchlist("shared")) == sorted(names)


@pytest.mark.parametrize(
    "text",
    [
        "###Tech,NASDAQ:ACME,###Big Banks,NYSE:BRK.B,CME_MINI:ES1!,LSE:BP.",
        "Symbol,Current Price,Quantity\nACME,1.5,\n$$CASH_TX,,100\nBRK-B,2,\nBP.L,3,\n",
        "Watchlist 'x'\n\nSymbol,Last\nACME,1\nBRK/B,2\n/ES[M25],3\nBP.L,4\n.ACME250620C50,1\n",
        "Symbol,Quantity\nSPAXX**,\nACME,1\nBRK/B,1\nBP.L,1\nPending Activity,\nCash & Cash Investments,\nTotal,3\n",
        "COLUMN,0\nDES,ACME,STK,SMART,,\nDES,BRK B,STK,SMART,,\nDES,ACME,OPT,SMART,20250620,50\nSYM,BP.L,SMART,\n",
        "Symbol,Exchange\nACME,NASDAQ\nBRK.B,NYSE\nBP,LSE\n",
        "ACME US Equity\nBRK/B US Equity\nBP/ LN Equity\n",
        "ACME US\nBRK/B US\nBP LN\n",
        "ACME,Acme,1.5\nBRK.B,BERKSHIRE HATHAWAY INC,2\nBP.L,BP,4.5\n",
        "My ideas\n1. ACME  # cheap, I think\n2. BRK B\n- LSE: BP\n",
        "ACME, BRK.B, Bp.l",
        '{"name": "x", "symbols": ["ACME", "BRK.B", "BP.L"]}',
    ],
    ids=lambda text: text[:20],
)
def test_other_programs_layouts_are_read(tmp_path, text):
    (tmp_path / "list").write_text(text)
    assert read_watchlist(tmp_path / "list") == ["ACME", "BRK-B", "BP.L"]


@pytest.mark.parametrize(
    "text", ["Name,ISIN\nAcme,US0378331005\n", "Name,Price\nAcme,1.5\n", "Symbol\n**ACME**\nBOLT\n"]
)
def test_a_table_with_no_tickers_is_refused(tmp_path, text):
    (tmp_path / "list").write_text(text)
    with pytest.raises(CitedeskError, match="is not a symbol"):
        read_watchlist(tmp_path / "list")
