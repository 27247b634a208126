"""These records are what an MCP host's model is given while it writes a research note."""

from citedesk.records.base import Record


class NoteEvidence(Record):
    """This is all that the desk's roles would be shown of one stock."""

    check_with: dict[str, str]
    """These arguments make the check read the same evidence, so that ids such as `n1` mean the same."""
    guide: str | None
    analysts: list[str]
    """These analysts have something to write about."""
    scenario_rules: str
    material: str


class DraftFault(Record):
    """This is one reason why a draft makes no note."""

    role: str
    place: str
    """This is the field or the paragraph. It is empty if the fault is the whole part's."""
    fault: str
    fix: str


class CheckedNote(Record):
    """This has a draft's faults or, if it has none, its note as Markdown."""

    faults: list[DraftFault]
    note: str | None
    next_step: str
