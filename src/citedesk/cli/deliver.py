"""This command sends a run by email, to a chat service or to a webhook."""

from typing import TYPE_CHECKING, Annotated

import typer

from citedesk.cli.flags import JsonFlag, open_workspace
from citedesk.cli.output import NO_RESULT, print_json, say
from citedesk.errors import CitedeskError

if TYPE_CHECKING:
    from citedesk import Delivery


def deliver(
    context: typer.Context,
    # It is a list because Typer would print an extra argument, which could be an address.
    runs: Annotated[
        list[str] | None, typer.Argument(metavar="RUN", help="A run's id, the start of it, or `last`.")
    ] = None,
    to: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Send to the addresses in CITEDESK_SEND_TO_<NAME>. Repeat it for several. Default: CITEDESK_SEND_TO.",
        ),
    ] = None,
    test: Annotated[bool, typer.Option("--test", help="Send a test message instead of a run.")] = False,
    again: Annotated[
        bool, typer.Option("--again", help="Send it even to addresses that already have it.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Send a digest, a note or a brief. It goes by email, Slack, Telegram or a webhook."""
    if len(runs or []) != (0 if test else 1):
        raise CitedeskError("usage", "Give either one run or --test, and name a destination with --to NAME.")
    workspace = open_workspace(context)
    delivery = workspace.deliver(runs[0], to, again=again) if runs else workspace.deliver_test(to)
    if as_json:
        print_json(delivery.to_json())
    else:
        say(delivery.subject)
        show_delivery(delivery, stderr=False)
    raise typer.Exit(0 if delivery.ok else NO_RESULT)


def show_delivery(delivery: "Delivery", *, stderr: bool = True) -> None:
    """Say what became of the message at each address. A failure always goes to stderr."""
    for receipt in delivery.receipts:
        if receipt.error:
            say(receipt.error.message, stderr=True)
        elif receipt.status == "already_sent":
            say(f"Already sent to {receipt.label}. Use --again to send another copy.", stderr=stderr)
        else:
            repeat = " An earlier attempt has no known end, so this may be a repeat."
            say(f"Sent to {receipt.label}.{repeat if receipt.possible_repeat else ''}", stderr=stderr)
    for sentence in delivery.left_out:
        say(sentence, stderr=True)
