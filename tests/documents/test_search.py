import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citedesk import CitedeskError, Workspace
from tests.support.library import RISKS, add, annual_report
from tests.support.markets import DAY


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return with_report_and_note(Workspace(tmp_path_factory.mktemp("library")))


def with_report_and_note(workspace):
    """ACME has no prices."""
    add(workspace, "acme-2023.txt", annual_report(), "2024-02-01")
    add(
        workspace,
        "visit.md",
        "# Visit\n\nThe café in Mérida sells anvils. 公司的供应链很稳定。",
        "2024-03-01",
    )
    return workspace


def texts(found):
    return [result.text for result in found.results]


def test_a_question_finds_its_answer_in_other_words(library):
    first = library.search("What drove the top line?", "ACME").results[0]
    assert "Net sales increased 12%" in first.text
    assert first.section == "Item 7"
    assert first.document == "acme-2023.txt"


@pytest.mark.parametrize("query", ["cafe merida", "CAFÉ", "供应链", "供应链的风险", "Me\u0301rida"])
def test_accents_fold_and_chinese_is_found(library, query):
    assert library.search(query, "ACME").results[0].document == "visit.md"


def test_a_quoted_phrase_must_be_in_every_result(library):
    assert len(library.search("anvils prices", "ACME").results) > 1
    (only,) = library.search('anvils "higher prices"', "ACME").results
    assert "higher prices" in only.text
    backwards = library.search('"prices higher"', "ACME")
    assert not backwards.results
    assert "quoted" in backwards.notes[0]


@pytest.mark.parametrize(
    "query",
    [
        '"foundry',
        "foundry*",
        "NEAR(foundry, 2)",
        "foundry AND",
        "-foundry",
        "text:foundry",
        "🔥foundry\0\ud800",
    ],
)
def test_a_query_is_only_text(library, query):
    assert "foundry" in library.search(query, "ACME").results[0].text


@pytest.mark.parametrize("query", ["", "  ", '""', "*", "🙂"])
def test_a_query_without_words_says_so(library, query):
    found = library.search(query, "ACME")
    assert not found.results
    assert found.notes == ["The query has no word to search for."]


def test_a_very_long_query_is_cut_and_says_so(library):
    found = library.search("foundry " + " ".join(f"w{n}" for n in range(50_000)), "ACME")
    assert "foundry" in found.results[0].text
    assert "2,000" in found.notes[0]


def test_any_text_can_be_searched_for(library):
    @given(st.text(max_size=60))
    @settings(max_examples=20)
    def search(query):
        assert library.search(query).documents_searched == 2

    search()


def test_later_documents_change_nothing(empty):
    library = with_report_and_note(empty)
    before = library.search("anvils foundry prices", "ACME", DAY, limit=20)
    for number in range(5):
        add(library, f"later{number}.md", f"# Later\n\nThe foundry, foundry number {number}.", "2024-07-01")
    assert library.search("anvils foundry prices", "ACME", DAY, limit=20) == before
    assert library.search("foundry", "ACME").documents_searched == 7


def test_a_later_document_is_refused_like_one_that_never_exists(library, tmp_path):
    def refusal(workspace):
        with pytest.raises(CitedeskError) as error:
            workspace.search("anvils", as_of="2024-02-15", document="visit.md")
        return error.value.code, error.value.message

    assert refusal(library) == refusal(Workspace(tmp_path / "other"))


@pytest.mark.parametrize("name", ["visit.md", "visit.md.gz", "notes/Visit.md"])
def test_a_document_is_searched_alone(library, name):
    assert [result.document for result in library.search("anvils", document=name).results] == ["visit.md"]


@pytest.mark.parametrize("section", ["1A", "Item 1A", "item 1a.", "risks", "Part I, Item 1A"])
def test_a_section_is_searched_alone(library, section):
    assert {result.section for result in library.search("prices", section=section).results} == {"Item 1A"}


def test_a_form_is_searched_alone(library):
    assert {result.form for result in library.search("anvils", form="10k").results} == {"10-K"}
    assert [result.document for result in library.search("anvils", form="note").results] == ["visit.md"]


@pytest.mark.parametrize("options", [{"section": "the good part"}, {"limit": 0}, {"limit": 101}])
def test_bad_options_are_refused(library, options):
    with pytest.raises(CitedeskError) as error:
        library.search("anvils", **options)
    assert error.value.code == "bad_option"


def test_a_repeated_paragraph_is_given_once_from_the_newest_or_the_named_year(empty):
    for year in (2021, 2022, 2023):
        add(empty, f"acme-{year}.txt", annual_report([*RISKS, f"This is for {year}."]), f"{year + 1}-02-01")
    assert [one.document for one in empty.search("exploded", "ACME").results] == ["acme-2023.txt"]
    assert empty.search("exploded FY2022", "ACME").results[0].document == "acme-2022.txt"


def test_stories_of_any_age_are_found_without_copies(empty):
    story = "Acme recalls its giant magnet after it attracts a satellite"
    times = ["2015-01-05T12:00Z", "2015-01-05T13:00Z", "2024-08-01T12:00Z"]
    headlines = [story, story, "Acme sells its magnet unit"]
    empty.import_data(pl.DataFrame({"ticker": "ACME", "published_at": times, "headline": headlines}))
    assert texts(empty.search("magnet", "ACME", DAY)) == [story]


def test_a_company_named_in_the_query_is_searched_alone(workspace):
    for query in ("Bolt Industries lawsuit", "Is Bolt being sued?", "BOLT lawsuit", "$bolt lawsuit"):
        found = workspace.search(query, as_of=DAY)
        assert found.tickers == ["BOLT"]
        assert {result.ticker for result in found.results} == {"BOLT"}
        assert "lawsuit" in found.results[0].text
    assert workspace.search("a bolt from the blue", as_of=DAY).tickers == []


def test_a_wide_search_says_what_it_left_out(workspace, monkeypatch):
    add(workspace, "old.md", "Anvils were dear.", "2024-01-02")
    add(workspace, "new.md", "Anvils are cheap.", "2024-03-01", "BOLT")
    monkeypatch.setattr("citedesk.documents.search.MOST_PASSAGES", 1)
    monkeypatch.setattr("citedesk.documents.search.MOST_STORIES", 10)
    found = workspace.search("anvils", as_of=DAY)
    assert texts(found) == ["Anvils are cheap."]
    assert "newest 1 of 2 documents" in found.notes[0]
    assert "newest 10 of" in found.notes[1]
    assert 0 < found.stories_searched <= 10


def test_the_command_prints_inert_text_and_json(empty, cli):
    note = "Anvils [bold]sell[/bold] \x1b[2J well.\n\n| Item | Sales |\n|---|---|\n| Anvils | [red]12 |"
    add(empty, "note.md", note, "2024-03-01")
    shown = cli("search", "anvils", "--ticker", "ACME")
    assert "[bold]sell[/bold]" in shown.out
    assert "[red]12" in shown.out
    assert "\x1b" not in shown.out
    first = cli("search", "anvils sell", "--json").json["results"][0]
    assert first.keys() >= {"id", "document", "section", "page", "known_at", "text"}
    assert "[bold]sell" in cli("passage", first["id"]).out
    assert cli("passage", first["id"], "--as-of", "2024-02-01").code == 2
