"""When a feed stops, every stock is stale for one cause. This module lets a digest say so once."""

from typing import NamedTuple

from citedesk.records.digest import Digest, DigestStock, Reason

_FEWEST_SHARING = 3


class SharedStaleness(NamedTuple):
    """This is one `stale_data` reason, with the stocks that all have it."""

    reason: Reason
    tickers: list[str]


def split_off_shared_staleness(digest: Digest) -> tuple[Digest, list[SharedStaleness]]:
    """Return the digest without the reasons that several stale stocks share, and those reasons.

    A stock that was pressing for no other reason is left out. It is not quiet, since nothing is known of it.
    """
    by_text: dict[str, SharedStaleness] = {}
    for stock in (*digest.stocks, *digest.quiet):
        for reason in stock.reasons:
            if reason.code == "stale_data":
                by_text.setdefault(reason.text, SharedStaleness(reason, [])).tickers.append(stock.ticker)
    shared = {text: group for text, group in by_text.items() if len(group.tickers) >= _FEWEST_SHARING}
    if not shared:
        return digest, []

    def without_them(stock: DigestStock) -> DigestStock:
        return stock.model_copy(update={"reasons": [one for one in stock.reasons if one.text not in shared]})

    pressing = [
        stock for stock in map(without_them, digest.stocks) if any(one.urgency for one in stock.reasons)
    ]
    rest = digest.model_copy(update={"stocks": pressing, "quiet": list(map(without_them, digest.quiet))})
    return rest, sorted(shared.values(), key=lambda group: -len(group.tickers))
