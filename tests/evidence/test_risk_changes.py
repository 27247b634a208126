from tests.support.library import NEW_RISK, RISKS, add, annual_report, quarterly_report
from tests.support.markets import DAY

NO_CHANGE = "There have been no material changes to the risk factors in our Annual Report on Form 10-K."


def changes(workspace):
    return workspace.evidence("ACME", DAY).risk_changes


def test_new_figures_light_edits_and_moves_are_not_news(workspace):
    edited = [
        risk.replace("2022", "2023").replace("91%", "88%").replace("larger budgets", "much bigger budgets")
        for risk in reversed(RISKS)
    ]
    add(workspace, "2022.txt", annual_report(), "2023-04-03")
    add(workspace, "2023.txt", annual_report(edited), "2024-04-01")
    assert changes(workspace).compared_with == ["2022.txt"]
    assert changes(workspace).changes == []


def test_new_sentences_are_given_with_their_passage(workspace):
    add(workspace, "2022.txt", annual_report(), "2023-04-03")
    add(workspace, "2023.txt", annual_report([*RISKS, NEW_RISK]), "2024-04-01")
    add(
        workspace,
        "2024.txt",
        annual_report([*RISKS, "A later comet may flatten our only warehouse."]),
        "2025-04-01",
    )
    (change,) = changes(workspace).changes
    assert " ".join(change.sentences) == NEW_RISK
    assert NEW_RISK in workspace.passage(change.passage_id).passage.text
    passages = workspace.evidence("ACME", DAY).passages
    assert [one.id for one in passages if one.topic == "new_risk"] == [change.passage_id]


def test_whole_risks_are_new_or_dropped(workspace):
    def report(*titled):
        return annual_report(
            [f"## {title}\n\n{text}" for title, text in (("Usual risks", " ".join(RISKS)), *titled)]
        )

    virus = (
        "The pandemic closed showrooms across Arizona. Another wave could keep shoppers indoors for a season."
    )
    add(workspace, "2022.md", report(("The pandemic", virus)), "2023-04-03")
    add(workspace, "2023.md", report(("Highway rules", NEW_RISK)), "2024-04-01")
    new, dropped = changes(workspace).changes
    assert new.change == "new"
    assert new.heading == "Highway rules"
    assert dropped.change == "dropped"
    assert workspace.passage(dropped.passage_id).passage.document == "2022.md"


def test_a_quarter_is_compared_with_the_year_and_the_quarters_since(workspace):
    second = "Dockers in Veracruz began a blockade that holds our shipments of fuel at sea."
    add(workspace, "year.txt", annual_report(), "2023-10-02")
    add(workspace, "q1.txt", quarterly_report([NEW_RISK]), "2024-01-02")
    add(workspace, "q2.txt", quarterly_report([RISKS[0], NEW_RISK, second]), "2024-04-01")
    found = changes(workspace)
    assert found.compared_with == ["year.txt", "q1.txt"]
    assert [change.sentences for change in found.changes] == [[second]]
    assert found.dropped_sentences == 0


def test_a_quarter_that_adds_nothing_leaves_the_last_changes_standing(workspace):
    add(workspace, "2022.txt", annual_report(), "2023-02-01")
    add(workspace, "2023.txt", annual_report([*RISKS, NEW_RISK]), "2024-02-01")
    add(workspace, "q1.txt", quarterly_report([NO_CHANGE]), "2024-05-01")
    assert changes(workspace).document == "2023.txt"
    assert "q1.txt" in changes(workspace).note


def test_with_no_earlier_report_nothing_is_called_new(workspace):
    assert changes(workspace) is None
    add(workspace, "2023.txt", annual_report(), "2024-02-01")
    assert changes(workspace).changes == []
    assert "No earlier annual report" in changes(workspace).note
