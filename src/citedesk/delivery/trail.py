"""This module records each attempt in its run's audit trail: the intent before it, and the result after it."""

from typing import NamedTuple

from citedesk.delivery.addresses import Address
from citedesk.journal.audit import Audit
from citedesk.journal.integrity import DELIVERY_ENDED, DELIVERY_STARTED
from citedesk.records.delivery import Receipt

_SHOWN_CHARACTERS = 12


class Earlier(NamedTuple):
    """This is what the trail knows of a run's earlier attempts at one address."""

    times_sent: int
    in_doubt: bool
    """An attempt since the last success has no known end."""


class Trail:
    """An entry names its address by a label and a digest, and never holds the address itself."""

    def __init__(self, audit: Audit, run_id: str) -> None:
        self._audit, self._run_id = audit, run_id

    def earlier(self, address: Address) -> Earlier:
        """Return what became of the earlier attempts."""
        statuses = []
        step = self._step(address)
        for event in self._audit.events(self._run_id):
            if event.step == step and event.kind == DELIVERY_STARTED:
                statuses.append("unknown")  # it stays so if the process was killed before the result
            elif event.step == step and event.kind == DELIVERY_ENDED:
                statuses[-1:] = [event.body["status"]]
        settled = [status for status in statuses if status != "failed"]
        return Earlier(statuses.count("sent"), in_doubt=settled[-1:] == ["unknown"])

    def starting(self, address: Address, message_id: str, *, in_doubt: bool) -> None:
        """Record that the message is about to be sent."""
        doubt = " An earlier attempt has no known end, so this may be a repeat." if in_doubt else ""
        self._audit.add(
            self._run_id,
            DELIVERY_STARTED,
            self._step(address),
            destination=address.destination,
            service=address.service,
            message_id=message_id,
            message=f"Sending to {address.label}.{doubt}",
        )

    def ended(self, address: Address, receipt: Receipt) -> None:
        """Record how the attempt ended."""
        message = receipt.error.message if receipt.error else f"Sent to {address.label}."
        fields = receipt.model_dump(mode="json")
        self._audit.add(self._run_id, DELIVERY_ENDED, self._step(address), message=message, **fields)

    def _step(self, address: Address) -> str:
        return f"to {address.id_for(self._run_id)[:_SHOWN_CHARACTERS]}"
