"""This module keeps a company's measures while they are worked out, with the reason for each that is absent."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from citedesk.catalog import CATALOG
from citedesk.evidence.gaps import GAP_MESSAGES, WITHHELD_BECAUSE, gap
from citedesk.evidence.measures import Measure
from citedesk.i18n import Phrase, StoredPhrase
from citedesk.records.evidence import Gap

MISSING = "missing_inputs"


class Reason(NamedTuple):
    """This says why a measure is absent."""

    code: str
    """The code is a key of `GAP_MESSAGES`."""
    origin: str
    """This is the measure that was lacking or withheld first, and on which this one depends."""


@dataclass
class Worksheet:
    """A worksheet holds measures by their ids in the catalogue. One that is withheld takes its dependants along."""

    measures: dict[str, Measure] = field(default_factory=dict)
    reasons: dict[str, Reason] = field(default_factory=dict)
    gaps: list[Gap] = field(default_factory=list)

    def copy(self) -> "Worksheet":
        """Return a worksheet that can be added to without changing this one."""
        return Worksheet(dict(self.measures), dict(self.reasons), list(self.gaps))

    def put(self, key: str, measure: Measure | None, otherwise: str = MISSING) -> None:
        """Keep a measure under an id, unless that has been withheld. For None, keep the reason `otherwise`."""
        if key in self.reasons:
            return
        if measure is None:
            self.reasons[key] = Reason(otherwise, key)
        else:
            self.measures[key] = measure.named(key)

    def derive(
        self, key: str, calculate: Callable[..., Measure | None], *operands: str, otherwise: str = MISSING
    ) -> None:
        """Calculate a measure from others that are in one currency. If one is absent, its reason is passed on."""
        if absent := [self.reason_for(name) for name in operands if name not in self.measures]:
            withheld = [reason for reason in absent if reason.code != MISSING]
            self.reasons.setdefault(key, (withheld or absent)[0])
            return
        given = [self.measures[name] for name in operands]
        if len({operand.unit for operand in given} - {"%"}) > 1:
            self.put(key, None, "unlike_currencies")
        else:
            self.put(key, calculate(*given), otherwise)

    def withhold(self, code: str, *keys: str) -> None:
        """Take measures out, and keep them out."""
        for key in keys:
            self.measures.pop(key, None)
            self.reasons[key] = Reason(code, key)

    def add_gap(self, code: str, *, withholding: Iterable[str] = (), **details: object) -> None:
        """Note something doubtful, and withhold the measures that it spoils."""
        self.gaps.append(gap(code, "fundamental", **details))
        self.withhold(code, *withholding)

    def reason_for(self, key: str) -> Reason:
        """Return why a measure is absent."""
        return self.reasons.get(key, Reason(MISSING, key))

    def explain(self, code: str) -> str:
        """Return a reason as a sentence that names no measure."""
        if code in WITHHELD_BECAUSE:
            return WITHHELD_BECAUSE[code]
        details = next((found.details for found in self.gaps if found.code == code), {})
        return Phrase.from_stored(StoredPhrase(str(GAP_MESSAGES[code]), dict(details)))

    def gaps_for_withheld(self) -> list[Gap]:
        """Return a gap for each reason that no other gap gives, which names the facts that it withholds."""
        keys = defaultdict(list)
        for key, reason in self.reasons.items():
            if reason.code in WITHHELD_BECAUSE and reason.code != MISSING and key in CATALOG:
                keys[reason.code].append(key)
        return [gap(code, "fundamental", facts=", ".join(names)) for code, names in keys.items()]
