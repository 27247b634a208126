"""How often a search of the right document has the answer among its first five results.

FinanceBench's questions and evidence pages are by its authors' annotators (Islam et al., 2023). The questions in
search_questions.csv, and the phrases that mark their answers, are model-written. Each set is split by a hash of the
company, and the ranking was developed on one half.
"""

import csv
import hashlib
import json
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import Row, public_data
from citedesk import Workspace

FIRST = 5


class Question(NamedTuple):
    company: str
    document: str
    text: str
    pages: tuple[int, ...] = ()
    phrase: str | None = None

    @property
    def set_aside(self):
        return hashlib.sha256(self.company.encode()).digest()[0] % 2 == 1

    def is_answered_by(self, passage):
        if self.phrase:
            return self.phrase.lower() in " ".join(passage.text.lower().split())
        return passage.page in self.pages


def financebench_questions(folder):
    rows = map(json.loads, (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines())
    return [
        Question(row["document"].split("_")[0].upper(), row["document"], row["question"], tuple(row["pages"]))
        for row in rows
    ]


def prose_questions():
    with Path(__file__).with_name("search_questions.csv").open(encoding="utf-8") as file:
        return [
            Question(row["file"].split("-")[0], row["file"], row["question"], phrase=row["answer_has"])
            for row in csv.DictReader(file)
        ]


def import_reports(workspace, folder, questions):
    """The PDFs come with no filing dates, and a search within one document needs none that is true."""
    for company, document in sorted({(question.company, question.document) for question in questions}):
        workspace.import_data(folder / "pdfs" / document, ticker=company[:4], filed="2024-01-02")


def is_found(workspace, question):
    results = workspace.search(question.text, document=question.document, limit=FIRST).results
    return any(map(question.is_answered_by, results))


def run(folder):
    workspace, reports = Workspace(folder), public_data("financebench")
    import_reports(workspace, reports, financebench_questions(reports))
    workspace.import_data(public_data("filings"))
    for name, questions, least in (
        ("FinanceBench: an evidence page", financebench_questions(reports), 80),
        ("Model-written prose questions: the answer", prose_questions(), None),
    ):
        found = {question: is_found(workspace, question) for question in questions}
        aside = [hit for question, hit in found.items() if question.set_aside]
        yield Row(f"{name} in the top five, of {len(found)}", _percent(found.values()), "%", least=least)
        yield Row(f"The same, of the {len(aside)} that were set aside", _percent(aside), "%")


def _percent(hits):
    return 100 * list(hits).count(True) / len(hits)
