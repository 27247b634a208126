import polars as pl
import pytest

from citedesk import CitedeskError, Workspace
from tests.support.library import add, annual_report
from tests.support.markets import DAY


def refusal(workspace, passage_id, as_of=None):
    with pytest.raises(CitedeskError) as error:
        workspace.passage(passage_id, as_of)
    return error.value.code, error.value.message


def fill(workspace):
    add(workspace, "acme.txt", annual_report(), "2024-02-01")
    body = " ".join(f"Witness {number} saw the magnet lift a truck." for number in range(100))
    story = {
        "ticker": "ACME",
        "published_at": "2024-02-01T00:00Z",
        "headline": "Magnet runs wild",
        "body": body,
    }
    workspace.import_data(pl.DataFrame([story]))


@pytest.mark.parametrize("query", ["exploded", "witness 50"])
def test_an_id_is_the_same_everywhere_and_opens_its_passage(empty, tmp_path, query):
    other = Workspace(tmp_path / "other")
    add(other, "first.md", "Another document came first.", "2024-01-02")
    for workspace in (empty, other):
        fill(workspace)
    found = empty.search(query, "ACME").results[0]
    opened = other.passage(f"[{found.id.upper()}]")
    assert opened.passage == found
    whole, _, number = found.id.partition("x")
    assert [one.id for one in opened.before] == [f"{whole}x{int(number) - 1}"]
    assert [one.id for one in opened.after] == [f"{whole}x{int(number) + 1}"]


@pytest.mark.parametrize("query", ["exploded", "magnet"])
def test_a_later_id_is_refused_like_an_unknown_one(empty, tmp_path, query):
    fill(empty)
    passage_id = empty.search(query, "ACME").results[0].id
    assert refusal(empty, passage_id, "2024-01-31") == refusal(Workspace(tmp_path / "other"), passage_id)


def test_ids_that_lead_nowhere_are_refused(empty):
    fill(empty)
    whole = empty.search("exploded", "ACME").results[0].id.partition("x")[0]
    days = ("20241341", "00010101", "99991231")
    for wrong in ("", "n1", f"{whole}x0", f"{whole}x999", *(f"s{day}0123456789x1" for day in days)):
        assert refusal(empty, wrong)[0] == "unknown_passage"


def test_a_text_is_checked_against_the_passage_that_it_cites(workspace):
    add(workspace, "acme.txt", annual_report(), "2020-02-03")
    add(workspace, "later.md", "The damages came to $90 million.", "2024-08-01")
    lawsuit, sales, later = (workspace.search(q, "ACME").results[0].id for q in ("exploded", "peso", "came"))

    def is_supported(text):
        return workspace.check(text, ticker="ACME", as_of=DAY).ok

    assert is_supported(f"The plaintiff seeks damages of $90 million [{lawsuit}].")
    assert not is_supported(f"The plaintiff seeks damages of $95 million [{lawsuit}].")
    assert not is_supported(f"The plaintiff seeks damages of $90 million [{sales}].")
    assert not is_supported(f"The damages came to $90 million [{later}].")
