"""An MCP host's model takes every role in turn. This module gives it, once, all that those roles would be shown."""

import json
from dataclasses import replace

from citedesk.desk.agenda import Turn, agenda
from citedesk.desk.assignment import Citable
from citedesk.desk.long_assignment import LongAssignment, long_assignment
from citedesk.desk.long_prompts import system_prompt, user_prompt
from citedesk.desk.long_roles import LongRole
from citedesk.desk.source_lines import Quoted, whole_text
from citedesk.records.documents import Passage
from citedesk.records.events import CompanyEvent
from citedesk.records.evidence import ANALYSTS, Evidence, Fact
from citedesk.settings.desk import DeskOptions

TURNS: list[Turn] = [
    turn for stage in agenda(ANALYSTS, DeskOptions(take_turns=True), at_length=True) for turn in stage
]
"""One writer takes these one after another, so each may answer those before it."""
HOST_ROLES: list[LongRole] = [turn.role for turn in TURNS if isinstance(turn.role, LongRole)]


class HostMaterial:
    """This is what all the roles see of one stock's evidence."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self._assignments = [long_assignment(role, evidence, (), "en") for role in HOST_ROLES]
        self.sources: dict[str, Citable] = {
            key: item for assignment in self._assignments for key, item in assignment.sources.items()
        }

    @property
    def analysts(self) -> list[str]:
        """Return the analysts who have something to write about."""
        return [one.role.name for one in self._assignments if one.role.topic and one.has_material]

    @property
    def scenario_rules(self) -> str:
        """Return what the manager is told of valuing this company."""
        manager = self._assignments[-1]
        rules = system_prompt(manager).partition(manager.role.instructions)[2].strip("- \n")
        return rules or "This stock has no sales to be valued on, so leave `scenarios` out."

    def written(self, room: int) -> str:
        """Write the material in at most `room` characters of JSON. The longest block of texts gives way first."""
        texts: dict[str, list[str]] = {"events": [], "stories": [], "passages": []}
        for item in self.sources.values():
            if not isinstance(item, Fact):
                texts[_block_of(item)].append(whole_text(item))
        whole = self._for_all_roles(texts)
        excess = _length(user_prompt(whole)) - room
        while excess > 0 and any(texts.values()):
            longest = max(texts.values(), key=lambda lines: sum(map(len, lines)))
            excess -= _length(longest.pop())
        return user_prompt(whole)

    def _for_all_roles(self, texts: dict[str, list[str]]) -> LongAssignment:
        manager = self._assignments[-1]
        tables = tuple(table for role in HOST_ROLES for table in role.tables)
        listed = {fact.id: fact for assignment in self._assignments for fact in assignment.listed}
        return replace(
            manager,
            role=replace(manager.role, studies=ANALYSTS, tables=tables),
            sources=self.sources,
            listed=tuple(listed.values()),
            texts=texts,
        )


def _block_of(item: Quoted) -> str:
    if isinstance(item, Passage):
        return "passages"
    return "events" if isinstance(item, CompanyEvent) else "stories"


def _length(text: str) -> int:
    """A line's two quotation marks take as much room as the line break that follows it."""
    return len(json.dumps(text, ensure_ascii=False))
