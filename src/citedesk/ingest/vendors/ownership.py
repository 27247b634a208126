"""This module reads the SEC's Forms 3, 4 and 5, which report insiders' trades in a company's own shares."""

from datetime import datetime
from xml.etree import ElementTree

from citedesk.errors import CitedeskError
from citedesk.ingest.raw import RawTable

_ROLES = {"isDirector": "Director", "isTenPercentOwner": "10% owner"}


def read_ownership(text: str, filed_at: datetime | None = None) -> RawTable:
    """Return a form's trades.

    The form does not hold its filing time, so without `filed_at` its signing day is used.
    """
    try:
        form = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise CitedeskError("bad_file", f"it is not valid XML ({error}). Download it again.") from None

    def read(node: ElementTree.Element, name: str) -> str | None:
        return (node.findtext(f".//{name}/value") or node.findtext(f".//{name}") or "").strip() or None

    signed = max(((node.text or "")[:10] for node in form.iter("signatureDate")), default=None)
    roles = [role for flag, role in _ROLES.items() if read(form, flag) in ("1", "true")]
    shared = {
        "insider": read(form, "rptOwnerName"),
        "role": read(form, "officerTitle") or ", ".join(roles),
        "planned": read(form, "aff10b5One"),
        "filed": filed_at or signed,
    }
    trades = (
        shared
        | {
            "transaction_date": (read(trade, "transactionDate") or "")[:10],
            "transaction_code": read(trade, "transactionCode"),
            "shares": read(trade, "transactionShares"),
            "price": read(trade, "transactionPricePerShare"),
            "owned_after": read(trade, "sharesOwnedFollowingTransaction"),
        }
        for trade in form.iter("nonDerivativeTransaction")
    )
    symbol = (read(form, "issuerTradingSymbol") or "").replace(";", ",").partition(",")[0]
    table = RawTable.of_records(
        trades, f"SEC Form {read(form, 'documentType')}", kind="insiders", ticker=symbol, decimal="."
    )
    if filed_at is None:
        table.implied["assumed"] = "filed"
        table.remarks.append(("no filing time", "taken as known at the end of the day that it was signed"))
    return table
