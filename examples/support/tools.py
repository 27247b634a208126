"""A support desk's tools, over made-up customers. Tickets last as long as the process.

citedesk chat --line examples/support/line.json --model anthropic:claude-haiku-5-5
"""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from citedesk import CitedeskError, tool


class Customer(BaseModel):
    id: str
    name: str
    plan: str


CUSTOMERS = {
    "ana@example.com": Customer(id="C1", name="Ana Ruiz", plan="home"),
    "ben@example.com": Customer(id="C2", name="Ben Okafor", plan="business"),
}
TICKETS: list[tuple[str, str, str]] = []
CALLBACKS: list[tuple[str, datetime]] = []


@tool(read_only=True)
def lookup_customer(email: str) -> Customer:
    """Find a customer by their email address."""
    if email.lower() not in CUSTOMERS:
        raise CitedeskError("unknown_customer", "Nobody has that address. Ask the customer to spell it.")
    return CUSTOMERS[email.lower()]


@tool
def create_ticket(customer_id: str, summary: str, priority: Literal["normal", "urgent"] = "normal") -> str:
    """Open a ticket, and return its reference."""
    TICKETS.append((customer_id, summary, priority))
    return f"T-{len(TICKETS)}"


@tool(confirm=True)
def schedule_callback(customer_id: str, at: datetime) -> str:
    """Book a phone call to the customer."""
    CALLBACKS.append((customer_id, at))
    return f"Booked for {at:%A %d %B at %H:%M}."
