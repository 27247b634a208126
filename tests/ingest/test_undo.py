"""Imports are recorded, can be taken back, and correct what they repeat at another time."""

import json
import zipfile
from collections import Counter
from datetime import timedelta
from itertools import count
from pathlib import Path

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from citedesk import CitedeskError, Workspace
from citedesk.market.schema import DOCUMENTS, FEED_SPANS, FILINGS, LOGGED, SEGMENTS
from tests.support.downloads import Stock
from tests.support.markets import CUTOFF, DAY, load, prices

NEWS = "id,ticker,published_at,headline,body\n"
FILED = "ticker,period_start,period_end,filed,revenue\n"
IMPORTS = {
    "bars": prices("ACME", range(100, 130)),
    "corrected_bar": prices("ACME", [128.5]),
    "yahoo": Stock.made_up().download("splits", last=300),
    "old_symbol": prices("OLDE", [90, 91], "2022-12-30"),
    "actions": Stock.made_up().actions(),
    "rename": "old_ticker,new_ticker,date\nOLDE,ACME,2023-01-03\n",
    "company": "ticker,name,sector\nACME,Acme,\n",
    "moved_company": "ticker,name,sector,exchange\nACME,Acme plc,Tools,XLON\n",
    "story": f"{NEWS}a,ACME,2024-06-12T10:00Z,Acme wins a large contract,\n",
    "retimed_story": f"{NEWS}a,ACME,2024-06-12T22:00Z,Acme wins a large contract,\n",
    "story_with_body": f"{NEWS}a,ACME,2024-06-12T10:00Z,Acme wins a large contract,It does.\n",
    "earlier_copy": f"{NEWS}b,ACME,2024-06-11T10:00Z,UPDATE: Acme wins a large contract,\n",
    "unfiled": "ticker,period_start,period_end,revenue\nACME,2024-01-01,2024-03-31,500\n",
    "filed": f"{FILED}ACME,2024-01-01,2024-03-31,2024-05-01,500\n",
    "posts": "published_at,text\n2024-06-13T10:00Z,$ACME looks strong\n",
    "macro": "series,date,release_date,value\nUNRATE,2024-05-01,2024-06-07,4.0\n",
    "lexicon": "word,category\nwins,positive\n",
    "other_lexicon": "word,category\nlarge,negative\n",
}


def tables(workspace):
    snapshot = workspace._runtime.store.snapshot()
    return {table.name: snapshot.frame(table).rows() for table in LOGGED}


def test_undoing_any_import_leaves_the_store_that_the_others_would_have_made(tmp_path):
    homes = (tmp_path / str(number) for number in count())

    def imported(names):
        workspace = Workspace(next(homes))
        return workspace, [load(workspace, {name: IMPORTS[name]}).import_id for name in names]

    @settings(max_examples=15)
    @example(names=["story", "retimed_story"], place=1)
    @example(names=["story", "earlier_copy", "story_with_body"], place=1)
    @example(names=["bars", "old_symbol", "rename"], place=2)
    @example(names=["yahoo", "actions", "moved_company"], place=1)
    @example(names=["unfiled", "filed"], place=1)
    @example(names=["lexicon", "other_lexicon"], place=1)
    @given(
        names=st.lists(st.sampled_from(list(IMPORTS)), min_size=1, max_size=5, unique=True),
        place=st.integers(0, 4),
    )
    def check(names, place):
        place %= len(names)
        workspace, ids = imported(names)
        workspace.imports.undo(ids[place])
        assert tables(workspace) == tables(imported(names[:place] + names[place + 1 :])[0])
        assert [entry.id for entry in workspace.imports.list()][::-1] == ids[:place] + ids[place + 1 :]

    check()


def test_the_commands_list_and_undo_and_never_reuse_an_id(empty, cli):
    load(empty, {"bars": IMPORTS["bars"]})
    load(empty, {"story": IMPORTS["story"]})
    assert "prices: 30 added" in cli("imports", "list").out
    newest = cli("imports", "list", "--json").json["imports"][0]
    assert newest["id"] == 2
    assert newest["tables"] == {"news": {"added": 1, "updated": 0, "unchanged": 0}}
    assert cli("imports", "undo", 2, "--json").json["rows_left"] == {"news": 0}
    assert "was undone" in cli("imports", "undo", 2).err
    assert load(empty, {"story": IMPORTS["story"]}, dry_run=True).import_id is None
    assert load(empty, {"story": IMPORTS["story"]}).import_id == 3
    for _ in range(2):
        assert cli("imports", "undo", "last").code == 0
    assert empty.coverage().tables == {}
    assert list(empty.home.glob("store/rows-*")) == []


def test_the_same_file_again_is_no_import_but_another_with_the_same_rows_is(empty):
    first = load(empty, {"bars": IMPORTS["bars"]})
    assert load(empty, {"bars": IMPORTS["bars"]}).import_id is None
    other = load(empty, {"some": IMPORTS["bars"].head(9)})
    assert other.tables["prices"].unchanged == 9
    empty.imports.undo(first.import_id)
    assert empty.coverage().tables["prices"].rows == 9


@pytest.mark.parametrize("heading", ["id,ticker,published_at,headline\nx,", "ticker,published_at,headline\n"])
def test_a_story_read_again_in_the_right_zone_is_no_longer_visible_early(empty, heading):
    story = {"news": f"{heading}ACME,{DAY} 17:30,Acme expects full-year revenue of $4.2 billion\n"}
    load(empty, story | {"bars": IMPORTS["bars"], "company": IMPORTS["company"]}, tz="UTC")
    empty.extract(["ACME"])
    assert len(empty.evidence("ACME", DAY).news) == 1
    assert "figures" in empty.coverage().tables
    assert load(empty, story, tz="America/New_York").tables["news"].updated == 1
    assert empty.evidence("ACME", DAY).news == []
    assert len(empty.evidence("ACME", "2024-06-17").news) == 1
    assert "figures" not in empty.coverage().tables


def test_another_files_equal_headline_is_a_copy_and_no_correction(empty):
    for name, hours in (("wire", 5), ("paper", 2)):
        moment = (CUTOFF - timedelta(hours=hours)).isoformat()
        load(
            empty, {name: f"ticker,published_at,headline\nACME,{moment},Acme wins\n", "bars": IMPORTS["bars"]}
        )
    assert [story.known_at for story in empty.evidence("ACME", DAY).news] == [CUTOFF - timedelta(hours=5)]


@pytest.mark.parametrize("first", [IMPORTS["unfiled"], IMPORTS["filed"]])
def test_a_statement_given_its_real_filing_date_is_known_from_then(empty, first):
    load(empty, {"bars": prices("ACME", [10] * 90, "2024-09-13"), "first": first})
    assert "revenue" in empty.evidence("ACME", "2024-07-15").facts
    load(empty, {"fixed": f"{FILED}ACME,2024-01-01,2024-03-31,2024-08-20,500\n"})
    assert "revenue" not in empty.evidence("ACME", "2024-07-15").facts
    assert not empty.evidence("ACME", "2024-08-21").facts["revenue"].assumed


def test_a_later_filings_comparative_corrects_nothing(empty):
    load(empty, {"bars": prices("ACME", [10] * 90, "2024-09-13"), "first": IMPORTS["filed"]})
    before = empty.evidence("ACME", "2024-07-15")
    both = "ACME,2024-01-01,2024-03-31,2024-08-01,500\nACME,2024-04-01,2024-06-30,2024-08-01,600\n"
    load(empty, {"first": FILED + both})
    assert empty.evidence("ACME", "2024-07-15") == before


@pytest.fixture
def format_1(empty):
    """Unpack a workspace that 0.1.0 stored, and return its tables as they were."""
    zipfile.ZipFile(Path(__file__).parents[1] / "released/workspace-0.1.0.zip").extractall(empty.home)
    manifest = json.loads((empty.home / "store/manifest.json").read_text())
    assert manifest["format"] == 1
    return {name: pl.read_parquet(empty.home / "store" / file) for name, file in manifest["tables"].items()}


def test_a_format_1_store_migrates_whole_and_survives_an_undo(empty, format_1):
    migrated = tables(empty)
    newer = (DOCUMENTS, SEGMENTS, FILINGS, FEED_SPANS)  # 0.1.0 had none
    for table in (table for table in LOGGED if table not in newer):
        shared = [name for name in table.columns if name in format_1[table.name].columns]
        assert (
            empty._runtime.store.snapshot()
            .frame(table)
            .select(shared)
            .equals(format_1[table.name].select(shared))
        )
    same_currency = {name: text for name, text in IMPORTS.items() if name != "moved_company"}
    empty.imports.undo(load(empty, same_currency).import_id)
    for name, rows in tables(empty).items():  # Format 1 kept a company's symbols in no order.
        assert Counter(map(str, rows)) == Counter(map(str, migrated[name]))
    with pytest.raises(CitedeskError, match="cannot be undone"):
        empty.imports.undo(1)


def test_a_migration_that_dies_loses_nothing(empty, format_1, monkeypatch):
    replace = Path.replace

    def die_at_the_manifest(path, target):
        if target.name == "manifest.json":
            raise SystemExit
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", die_at_the_manifest)
        with pytest.raises(SystemExit):
            empty.coverage()
    assert json.loads((empty.home / "store/manifest.json").read_text())["format"] == 1
    assert Workspace().coverage().tables["prices"].rows == len(format_1["prices"])


def test_an_amended_filing_leaves_the_original_visible_from_its_own_date(empty):
    heading = "ticker,period_start,period_end,filed,revenue,net_income\nACME,2024-01-01,2024-03-31,"
    load(empty, {"bars": IMPORTS["bars"], "original": f"{heading}2024-05-01,500,50\n"})
    before = empty.evidence("ACME", DAY)
    load(empty, {"amendment": f"{heading}2024-08-01,500,40\n"})
    assert empty.evidence("ACME", DAY) == before


@pytest.mark.parametrize("again", ["2024-06-13T10:05Z", "2024-09-12T10:00Z"])
def test_a_headline_that_comes_back_in_a_rolling_file_is_another_story(empty, again):
    for moment in ("2024-06-12T10:00Z", again):
        load(empty, {"today": f"ticker,published_at,headline\nACME,{moment},Stocks to watch\n"})
    assert empty.coverage().tables["news"].rows == 2
