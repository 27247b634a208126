"""The desk reads foreign, small and amended reports, and those that keep their substance in an exhibit."""

import pytest

from citedesk import Workspace
from citedesk.evidence.passages import from_documents
from citedesk.market.asof import AsOf
from citedesk.market.store import Store
from tests.evidence.test_passages import CALL, RELEASE
from tests.support.library import BUSINESS, NEW_RISK, RISKS, SALES, add, annual_report
from tests.support.markets import CUTOFF

POINTER = "This is in the report to shareholders for {}, and is incorporated herein by reference."


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "home")


def chosen(workspace):
    view = AsOf(Store(workspace.home / "store").snapshot(), CUTOFF)
    return from_documents(view, view.owner("ACME"))


def by_topic(workspace):
    return {passage.topic: passage for passage in reversed(chosen(workspace).passages)}


def markdown(form, *paragraphs):
    return "\n\n".join([form, *paragraphs])


def new_sentences(workspace):
    changes = chosen(workspace).risk_changes.changes
    return " ".join(sentence for change in changes for sentence in change.sentences)


def test_a_foreign_report_gives_its_risks_and_business_without_the_rest_of_their_items(workspace):
    def report(structure, risks):
        history = (
            "Acme Holdings is a company that was incorporated in the Cayman Islands, and holds our interests. "
            * 2
        )
        key_information = ("# Item 3. Key Information", structure, "## D. Risk Factors", *risks)
        company = ("# Item 4. Information on the Company", history, "## B. Business Overview", BUSINESS)
        return markdown("FORM 20-F", *key_information, *company, "# Item 5. Operating Review", SALES)

    add(workspace, "2022.md", report("We are a holding company.", RISKS), "2023-04-03")
    transfers = "Subsidiaries sent cash offshore through intercompany loans and dividends."
    add(workspace, "2023.md", report(transfers, [*RISKS, NEW_RISK]), "2024-04-03")
    assert new_sentences(workspace) == NEW_RISK
    assert BUSINESS in by_topic(workspace)["business"].text
    assert SALES in by_topic(workspace)["results"].text


def test_risks_and_results_are_followed_into_the_report_to_shareholders(workspace):
    for year, risks, controls in ((2023, RISKS, "Effective."), (2024, [*RISKS, NEW_RISK], BUSINESS)):
        exhibit = markdown(
            "Exhibit 13", "# Sales", SALES, "# Risk Factors", *risks, "# Controls and Procedures", controls
        )
        add(
            workspace,
            f"{year}.txt",
            annual_report([POINTER.format(year)], [POINTER.format(year)]),
            f"{year}-02-20",
        )
        add(workspace, f"{year}-13.md", exhibit, f"{year}-02-20")
    assert new_sentences(workspace) == NEW_RISK
    found = by_topic(workspace)
    assert found["new_risk"].document == "2024-13.md"
    assert SALES in found["results"].text


def test_the_whole_companys_results_come_before_a_regions(workspace):
    table = "| | 2023 | 2022 |\n|--|--|--|\n| Net sales | $4,100 | $3,660 |\n| Earnings per share | $2.10 | $1.95 |"
    discussion = ("# Item 7. Management's Discussion", "## Europe", SALES, "## Summary", table)
    add(workspace, "k.md", markdown("FORM 10-K", *discussion), "2024-02-01")
    assert "| Net sales | $4,100 |" in by_topic(workspace)["results"].text


def test_a_small_company_gives_its_loss_and_its_doubt_about_going_on(workspace):
    loss = "Our net loss was $1,204,331, compared to $803,112 a year before, because of legal fees."
    doubt = "There is substantial doubt about our ability to continue as a going concern."
    add(workspace, "k.txt", annual_report(["Not required."], [loss, "GOING CONCERN", doubt]), "2024-03-20")
    found = by_topic(workspace)
    assert loss in found["results"].text
    assert doubt in found["liquidity"].text


@pytest.mark.parametrize(
    ("purpose", "is_news"),
    [
        ("restate our statements, which overstated revenue", True),
        ("add the facts on directors and their pay", False),
    ],
)
def test_an_amendment_is_news_only_if_it_restates(workspace, purpose, is_news):
    note = f"We are filing this amendment to our annual report in order to {purpose}. Nothing else has been changed."
    add(workspace, "ka.md", markdown("FORM 10-K/A", "# Explanatory Note", note), "2024-04-20")
    assert ("announcement" in by_topic(workspace)) is is_news


def test_a_short_current_report_is_read(workspace):
    add(
        workspace,
        "8k.md",
        markdown("FORM 8-K", "# Item 5.02 Departure", "Ann Lee resigned as CEO today."),
        "2024-05-13",
    )
    assert "Ann Lee resigned" in by_topic(workspace)["announcement"].text


@pytest.mark.parametrize(
    ("form", "text", "topic", "kind"),
    [
        ("research", "Dealers seem overstocked.", "note", "note"),
        ("earnings call", CALL, "outlook", "transcript"),
        ("press release", RELEASE, "results", "release"),
    ],
    ids=["note", "call", "release"],
)
def test_a_document_is_read_and_found_whatever_its_form_was_called(
    workspace, tmp_path, form, text, topic, kind
):
    (tmp_path / "a.md").write_text(text, encoding="utf-8")
    workspace.import_data(tmp_path / "a.md", ticker="ACME", filed="2024-05-01", form=form)
    assert topic in by_topic(workspace)
    assert workspace.search("dealers revenue", form=kind).results[0].document == "a.md"
