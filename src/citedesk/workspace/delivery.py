"""These methods of `Workspace` send a run by email, to a chat service or to a webhook."""

from collections.abc import Sequence

from citedesk.records.delivery import Delivery, Destination
from citedesk.runtime.context import Runtime


class DeliveryMethods:
    """Wherever a method takes `to`, it is the name of a destination or a list of names, and never an address."""

    _runtime: Runtime

    def deliver(self, run: str, to: str | Sequence[str] | None = None, *, again: bool = False) -> Delivery:
        """Send a digest, a published note or a published brief. An address that has it already is skipped.

        A run that awaits review, was rejected or fails `verify` is refused. An address that does not take the
        message is a result, with its cause and the fix.

        Args:
            run: The run's id, the start of it, or `last`.
            to: The destinations. `team` is `CITEDESK_SEND_TO_TEAM`, and the default is `CITEDESK_SEND_TO`.
            again: Whether to send it even to the addresses that have it.

        Example:
            if workspace.destinations():
                delivery = workspace.deliver(workspace.brief("AAPL", "2025-05-09").run_id)
                print(delivery.ok, delivery.failures)
        """
        from citedesk.flows.delivering import deliver

        return deliver(self._runtime, run, to, again=again)

    def deliver_test(self, to: str | Sequence[str] | None = None) -> Delivery:
        """Send a test message.

        Args:
            to: The destinations. The default is `CITEDESK_SEND_TO`.

        Example:
            for destination in workspace.destinations():
                print(workspace.deliver_test(destination.name).ok)
        """
        from citedesk.flows.delivering import send_test

        return send_test(self._runtime, to)

    def destinations(self, to: str | Sequence[str] | None = None) -> list[Destination]:
        """List the destinations by name and service. Nothing is sent, and no address is shown.

        Args:
            to: List only these, and raise if one is not set or cannot be used. `default` names the default.

        Example:
            for destination in workspace.destinations():
                print(destination.name, destination.services, destination.problems)
        """
        from citedesk.flows.delivering import all_destinations, destinations

        return all_destinations(self._runtime) if to is None else destinations(self._runtime, to)
