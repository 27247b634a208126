from citedesk.evidence.passages import from_documents
from citedesk.market.asof import AsOf
from citedesk.market.store import Store
from tests.support.library import BUSINESS, LAWSUIT, RISKS, SALES, add, annual_report, quarterly_report
from tests.support.markets import CUTOFF, DAY

CALL = """Acme Industries first-quarter earnings call

Operator: Welcome to the call. All of the lines are muted until the questions begin, and there will be 45 minutes.

Wile Coyote: Revenue was $980 million, and we expect revenue of $1.1 billion next quarter.

Operator: That ends the call.
"""
RELEASE = """# Acme Industries Reports First Quarter Results

## Contacts

Investor relations, 1 Mesa Road, Tucson, Arizona 85701. A webcast starts at 5 p.m., and a replay of it will be kept.

## Highlights

Revenue for the quarter was $980 million, down 3%, and net income rose 8% to $71 million, or $0.71 per share.

## Outlook

For the full year, the company expects revenue of $4.3 billion and an operating margin of about 14%.
"""


def by_topic(workspace):
    found = {}
    for passage in workspace.evidence("ACME", DAY).passages:
        found.setdefault(passage.topic, passage)
    return found


def test_a_report_gives_its_business_results_and_lawsuits(workspace):
    add(workspace, "2023.txt", annual_report(), "2024-02-01")
    found = by_topic(workspace)
    assert next(iter(found)) == "results"
    assert SALES in found["results"].text
    assert BUSINESS in found["business"].text
    assert LAWSUIT in found["legal"].text


def test_results_come_from_the_newest_report_known(workspace):
    add(workspace, "2023.txt", annual_report(), "2024-02-01")
    add(workspace, "q1.txt", quarterly_report(RISKS), "2024-05-01")
    add(workspace, "later.txt", annual_report(RISKS[1:]), "2024-08-01")
    assert by_topic(workspace)["results"].document == "q1.txt"
    assert by_topic(workspace)["business"].document == "2023.txt"


def test_a_release_gives_its_substance_and_never_its_address(workspace):
    add(workspace, "release.md", RELEASE, "2024-05-01")
    found = by_topic(workspace)
    assert "net income rose 8%" in found["results"].text
    assert "$4.3 billion" in found["outlook"].text
    assert not any("Mesa Road" in one.text for one in workspace.evidence("ACME", DAY).passages)


def test_a_call_and_a_note_can_be_cited(workspace):
    add(workspace, "call.txt", CALL, "2024-05-01")
    add(workspace, "mine.md", "Dealers seem overstocked.", "2024-06-03")
    call, note = workspace.evidence("ACME", DAY).passages
    assert call.speaker == "Wile Coyote"
    assert note.topic == "note"
    assert workspace.check(f"It expects revenue of $1.1 billion [{call.id}].", ticker="ACME", as_of=DAY).ok


def test_documents_go_stale(workspace):
    add(workspace, "2021.txt", annual_report(), "2022-02-01")
    add(workspace, "call.txt", CALL, "2023-11-01")
    assert [one.document for one in workspace.evidence("ACME", "2023-12-01").passages] == ["call.txt"]
    assert workspace.evidence("ACME", DAY).passages == []
    assert workspace.evidence("ACME", DAY).risk_changes is None


def test_a_focus_puts_its_answer_first(workspace):
    add(workspace, "2023.txt", annual_report(), "2024-02-01")
    view = AsOf(Store(workspace.home / "store").snapshot(), CUTOFF)
    usual = from_documents(view, view.company("ACME")).passages
    first, *others = from_documents(view, view.company("ACME"), "Where does Acme get its iron?").passages
    assert first.topic == "focus"
    assert "foundry in Sonora" in first.text
    assert others == list(usual)
