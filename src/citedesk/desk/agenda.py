"""The agenda is the order in which roles speak."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from citedesk.desk.long_roles import LONG_ROLES, with_room
from citedesk.desk.roles import DEBATERS, JUDGE, MANAGER, RISK_VOICES, ROLES, TRADER, VIEWS, Role
from citedesk.records.evidence import ANALYSTS
from citedesk.records.note import Depth
from citedesk.settings.desk import DeskOptions
from citedesk.settings.models import RULES, SIMULATED


@dataclass(frozen=True)
class Turn:
    """A turn is one role speaking once."""

    role: Role
    round: int | None = None

    @property
    def id(self) -> str:
        """Return the name of the turn's step and note, such as `bull_2`."""
        return self.role.name if self.round is None else f"{self.role.name}_{self.round}"


Stage = tuple[Turn, ...]
"""A stage's turns are taken side by side. Each sees the stages before, and none of its own."""


def writes_at_length(model: str, depth: Depth) -> bool:
    """Say whether the roles write for a research note. Templates have no more to say at full depth."""
    return depth == "full" and model not in (RULES, SIMULATED)


def agenda(analysts: Collection[str], options: DeskOptions, *, at_length: bool = False) -> list[Stage]:
    """Return the stages of one decision, with the user's own roles beside the analysts."""
    own = [
        Role(
            name,
            f"{role.instructions} Then give your view.",
            role.tier,
            studies=role.studies,
            stance=("view", VIEWS),
        )
        for name, role in sorted(options.roles.items())
    ]
    if at_length:
        own = [with_room(role) for role in own]
    roles = {
        name: replace(role, reads=(*role.reads, *options.roles)) if ANALYSTS[0] in role.reads else role
        for name, role in (LONG_ROLES if at_length else ROLES).items()
    }

    def rounds(speakers: Sequence[str], count: int) -> list[Stage]:
        together = [tuple(Turn(roles[name], n) for name in speakers) for n in range(1, count + 1)]
        return [(turn,) for stage in together for turn in stage] if options.take_turns else together

    def alone(name: str) -> list[Stage]:
        return [(Turn(roles[name]),)]

    return [
        tuple(map(Turn, [*(roles[name] for name in ANALYSTS if name in analysts), *own])),
        *rounds(DEBATERS, options.rounds),
        *(alone(JUDGE) if options.rounds else []),
        *alone(TRADER),
        *rounds(RISK_VOICES, options.risk_rounds),
        *alone(MANAGER),
    ]
