"""This module sends a run, a notice or a test to the destinations that a person or a schedule has named."""

import secrets

from citedesk.delivery.addresses import Address, AddressBook, Names
from citedesk.delivery.parcel import Parcel
from citedesk.delivery.trail import Trail
from citedesk.errors import CitedeskError
from citedesk.flows.parcels import parcel_of
from citedesk.i18n import Phrase, translate
from citedesk.records.delivery import Delivery, Destination, Message, Receipt, Status
from citedesk.records.runs import Failure
from citedesk.runtime.context import Runtime
from citedesk.settings.delivery import variable_of

_OPENINGS = {
    "failed": "Not delivered to {label}",
    "unknown": "Delivery to {label} has no known end",
    "sent": "Delivered to {label}, but not every attachment",
}


def all_destinations(runtime: Runtime) -> list[Destination]:
    """Describe every destination that is set, with its problems if it has any."""
    return AddressBook(runtime.environment).described()


def destinations(runtime: Runtime, to: Names = None) -> list[Destination]:
    """Describe the destinations of those names, or the default. One that cannot be used is an error."""
    return AddressBook(runtime.environment).chosen(to)[0]


def deliver(runtime: Runtime, run: str, to: Names = None, *, again: bool = False) -> Delivery:
    """Send a digest, a note or a brief to each address that does not have it yet, or with `again` to all."""
    if any(mark in run for mark in ":/@") or runtime.redactor()(run) != run:
        raise CitedeskError("unknown_run", "Give a run's id, not an address. Name a destination with --to.")
    _, addresses = AddressBook(runtime.environment).chosen(to)
    journal = runtime.journal
    run_id = _last_made(runtime) if run == "last" else journal.resolve(run)
    with journal.claim(run_id):  # two processes would each find that it had not been sent
        parcel, left_out = parcel_of(runtime, run_id)
        trail = Trail(journal.audit, run_id)
        receipts = [_send_once(trail, address, parcel, again) for address in _distinct(addresses)]
    return _delivery(parcel, receipts, left_out)


def send_notice(
    runtime: Runtime, subject: str, text: str, to: Names = None, *, key: str | None = None
) -> Delivery:
    """Send a short notice that belongs to no run, and so is not recorded. The same `key` gives the same ids."""
    redact = runtime.redactor()
    parcel = Parcel("notice", Message(subject=redact(subject), text=redact(text)))
    return _send_unrecorded(runtime, parcel, to, key)


def send_test(runtime: Runtime, to: Names = None) -> Delivery:
    """Send a message that shows whether the destination works."""
    subject = Phrase("A test from citedesk")
    text = Phrase("Delivery works. Digests and notes that you send to this destination will arrive here.")
    lang = runtime.settings.lang
    message = Message(subject=translate(subject, lang), text=translate(text, lang))
    return _send_unrecorded(runtime, Parcel("test", message), to, None)


def _last_made(runtime: Runtime) -> str:
    """A digest's notes start after it, but the digest is what the person made last."""
    journal = runtime.journal
    last = journal.resolve("last")
    for digest in journal.runs(kind="digest", limit=1):
        result = journal.record(digest.run_id, calls=False).documents.get("result", {})
        if any(note.get("run_id") == last for note in result.get("notes", ())):
            return digest.run_id
    return last


def _send_unrecorded(runtime: Runtime, parcel: Parcel, to: Names, key: str | None) -> Delivery:
    _, addresses = AddressBook(runtime.environment).chosen(to)
    key = f"{parcel.kind} {key or secrets.token_hex()}"
    receipts = [_send(address, parcel, address.id_for(key)) for address in _distinct(addresses)]
    return _delivery(parcel, receipts, [])


def _send_once(trail: Trail, address: Address, parcel: Parcel, again: bool) -> Receipt:
    """A retry keeps its id, so that a receiver can drop it. A copy that was asked for gets a new one."""
    earlier = trail.earlier(address)
    if earlier.times_sent and not again:
        return _receipt(address, "already_sent", address.id_for(f"{parcel.run_id} {earlier.times_sent}"))
    message_id = address.id_for(f"{parcel.run_id} {earlier.times_sent + 1}")
    trail.starting(address, message_id, in_doubt=earlier.in_doubt)
    receipt = _send(address, parcel, message_id).model_copy(update={"possible_repeat": earlier.in_doubt})
    trail.ended(address, receipt)
    return receipt


def _send(address: Address, parcel: Parcel, message_id: str) -> Receipt:
    from citedesk.delivery.services import attempt  # it needs the extra, which reading the address has found

    setback = attempt(address, parcel, message_id)
    if setback is None:
        return _receipt(address, "sent", message_id)
    opening = _OPENINGS[setback.status].format(label=address.label)
    fix = setback.fix.format(variable=variable_of(address.destination))
    error = Failure(code=setback.code, message=f"{opening}: {setback.cause}. {fix}")
    return _receipt(address, setback.status, message_id, error)


def _receipt(address: Address, status: Status, message_id: str, error: Failure | None = None) -> Receipt:
    return Receipt(
        destination=address.destination,
        position=address.position,
        recipient=address.recipient,
        service=address.service,
        status=status,
        message_id=message_id,
        error=error,
    )


def _distinct(addresses: list[Address]) -> list[Address]:
    """Someone who is in two of the destinations gets one message."""
    first: dict[str, Address] = {}
    for address in addresses:
        first.setdefault(address.id_for(""), address)
    return list(first.values())


def _delivery(parcel: Parcel, receipts: list[Receipt], left_out: list[str]) -> Delivery:
    ok = all(receipt.status in ("sent", "already_sent") for receipt in receipts)
    return Delivery(run_id=parcel.run_id, subject=parcel.subject, ok=ok, receipts=receipts, left_out=left_out)
