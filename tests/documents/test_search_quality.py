"""A slice of the benchmark's questions, on real reports."""

import pytest

from benchmarks.search_quality import financebench_questions, import_reports, is_found, prose_questions
from citedesk import Workspace
from citedesk.evidence.passages import from_documents


@pytest.fixture(scope="module")
def nvidia(data, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("nvidia"))
    for path in sorted((data / "filings").glob("NVDA-*")):
        workspace.import_data(path, ticker="NVDA", filed=path.name.removesuffix(".html.gz")[-10:])
    return workspace


def test_evidence_pages_are_found_in_pdfs(data, empty):
    folder = data / "financebench"
    questions = [
        one for one in financebench_questions(folder) if one.company in ("AMAZON", "FOOTLOCKER", "ULTABEAUTY")
    ]
    import_reports(empty, folder, questions)
    assert len([one for one in questions if is_found(empty, one)]) >= 0.8 * len(questions) > 0
    pages = [one.page for one in empty.search("leases", document=questions[0].document).results]
    assert len(set(pages)) == len(pages) == 5


def test_prose_questions_are_answered(nvidia):
    questions = [one for one in prose_questions() if one.company == "NVDA"]
    assert len([one for one in questions if is_found(nvidia, one)]) >= len(questions) / 2 > 0


def test_the_years_new_risks_are_found(nvidia):
    view = nvidia._runtime.present().on("NVDA", "2025-03-10")
    found = from_documents(view, view.owner("NVDA")).risk_changes
    assert "AI Diffusion" in found.changes[0].sentences[0]
    assert any("COVID-19" in change.heading for change in found.changes if change.change == "dropped")
