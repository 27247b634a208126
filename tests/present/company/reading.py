"""These helpers write the sections about a company from its evidence, and read them as a person would."""

from citedesk.present.note.sections.company import company_sections
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import plain
from citedesk.records.runs import Analysis


class Written:
    def __init__(self, evidence, lang="en", notes=()):
        model = "a-model" if notes else "rules"
        self.writer = NoteWriter(
            Analysis.model_construct(evidence=evidence, lang=lang, model=model, notes=notes)
        )
        self.sections = company_sections(self.writer)
        self.blocks = [block for section in self.sections for block in section.blocks]
        self.figures = self.writer.ledger.figures
        self.prose = " ".join(plain(block.text) for block in self.of_type("paragraph"))

    def of_type(self, kind):
        return [block for block in self.blocks if block.type == kind]

    def table(self, key):
        return next((table for table in self.of_type("table") if table.id == key), None)

    def rows(self, key):
        return {plain(row.cells[0]): [plain(cell) for cell in row.cells[1:]] for row in self.table(key).rows}

    def warnings(self):
        return [plain(block.text) for block in self.of_type("paragraph") if block.style == "warning"]

    def gaps(self):
        return {gap.text: gap.command for gap in self.of_type("gap")}
