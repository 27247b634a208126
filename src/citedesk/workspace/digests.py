"""These are the methods of `Workspace` that make, preview, quote and list digests."""

import os
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from typing import Unpack

from citedesk.flows.holdings import HoldingsSource
from citedesk.market.cutoff import When
from citedesk.records.digest import Digest, DigestPreview, KeptDigest
from citedesk.records.lab import Quote
from citedesk.records.runs import Failure, OnProgress
from citedesk.runtime.blocking import wait_for
from citedesk.runtime.context import Runtime
from citedesk.workspace.keywords import DigestKeywords, warns_of_unused_settings


class DigestMethods:
    """`Workspace` inherits these methods."""

    _runtime: Runtime

    @warns_of_unused_settings
    def digest(
        self,
        tickers: Sequence[str] | None = None,
        as_of: When = None,
        *,
        watchlist: str | os.PathLike[str] | None = None,
        holdings: HoldingsSource = None,
        columns: Mapping[str, str] | None = None,
        analyze: int = 0,
        since: When = None,
        afresh: bool = False,
        problems: Sequence[Failure | str] = (),
        on_start: Callable[[str], None] | None = None,
        on_progress: OnProgress | None = None,
        **settings: Unpack[DigestKeywords],
    ) -> Digest:
        """Say which stocks need attention, why, and what changed. It calls no model unless `analyze` is given.

        Args:
            tickers: The stocks. They, the watchlist and the holdings add up. With none, it covers the universe.
            as_of: Nothing that became known after this is included.
            watchlist: A watchlist's name, `*` for all the watchlists, or a file of tickers.
            holdings: A broker's file, or shares by ticker with `CASH` for the cash.
            columns: The heading that holds each field of that file.
            analyze: The desk writes notes on this many of the most pressing stocks, under one cap.
            since: What is known after this is new. The default is the last digest's cutoff, or else a week.
            afresh: Whether to take up the back-dated notes and digests that were run after this date's first digest.
            problems: What the digest should say has gone wrong, such as a fetch that failed.
            on_start: Is called with the run's id before any note is begun, for use with `runs.resume`.
            on_progress: Is called whenever a role of a note starts, is sent back or finishes.
            **settings: The signals' settings, the limits, and those of `analyze` for the notes.

        Example:
            for stock in workspace.digest(["AAPL", "MSFT"], "2025-05-09").stocks:
                print(stock.ticker, [reason.text for reason in stock.reasons])
        """
        return wait_for(
            self.digest_async(
                tickers,
                as_of,
                watchlist=watchlist,
                holdings=holdings,
                columns=columns,
                analyze=analyze,
                since=since,
                afresh=afresh,
                problems=problems,
                on_start=on_start,
                on_progress=on_progress,
                **settings,
            )
        )

    @warns_of_unused_settings
    async def digest_async(
        self,
        tickers: Sequence[str] | None = None,
        as_of: When = None,
        *,
        watchlist: str | os.PathLike[str] | None = None,
        holdings: HoldingsSource = None,
        columns: Mapping[str, str] | None = None,
        analyze: int = 0,
        since: When = None,
        afresh: bool = False,
        problems: Sequence[Failure | str] = (),
        on_start: Callable[[str], None] | None = None,
        on_progress: OnProgress | None = None,
        **settings: Unpack[DigestKeywords],
    ) -> Digest:
        """Do what `digest` does, without blocking the event loop."""
        from citedesk.flows.digest.flow import DigestFlow

        return await DigestFlow(self._runtime, settings).execute(
            tickers,
            as_of,
            watchlist=watchlist,
            holdings=holdings,
            columns=columns,
            analyze=analyze,
            since=since,
            afresh=afresh,
            problems=problems,
            on_start=on_start,
            on_progress=on_progress,
        )

    @warns_of_unused_settings
    def quote_digest(
        self,
        tickers: Sequence[str] | None = None,
        as_of: When = None,
        *,
        watchlist: str | os.PathLike[str] | None = None,
        holdings: HoldingsSource = None,
        columns: Mapping[str, str] | None = None,
        analyze: int = 0,
        since: When = None,
        afresh: bool = False,
        **settings: Unpack[DigestKeywords],
    ) -> Quote:
        """Say what a digest's notes would take. It makes no call, needs no key, and records no digest.

        Args:
            tickers: The stocks.
            as_of: The date.
            watchlist: A watchlist's name, or a file of tickers.
            holdings: A broker's file, or shares by ticker.
            columns: The heading that holds each field of that file.
            analyze: The most notes that would be written.
            since: The start of the period.
            afresh: The same as for `digest`.
            **settings: The same as for `digest`, with a `model`.

        Example:
            print(workspace.quote_digest(as_of="2025-05-09", analyze=3, model=MODEL).ceiling.cost_usd)
        """
        from citedesk.flows.digest.flow import DigestFlow

        return wait_for(
            DigestFlow(self._runtime, settings).quote(
                tickers,
                as_of,
                watchlist=watchlist,
                holdings=holdings,
                columns=columns,
                analyze=analyze,
                since=since,
                afresh=afresh,
            )
        )

    def preview_digest(
        self, as_of: When = None, *, watchlist: str | os.PathLike[str] | None = None
    ) -> DigestPreview:
        """Work out a digest and keep nothing. It calls no model, and the next digest's period does not move.

        Args:
            as_of: Nothing that became known after this is included.
            watchlist: A watchlist's name, `*` for all the watchlists, or a file. The default is the universe.

        Example:
            print([stock.ticker for stock in workspace.preview_digest("2025-05-09").digest.stocks])
        """
        from citedesk.flows.digest.flow import DigestFlow

        return wait_for(DigestFlow(self._runtime, {}).preview(as_of, watchlist))

    def preview_version(self, as_of: date | None = None) -> str:
        """Return a text that changes whenever a named watchlist's preview could, for use as the key of a cache.

        Args:
            as_of: The preview's date. For the last two days, the text also changes each quarter of an hour.

        Example:
            print(workspace.preview_version())
        """
        from citedesk.flows.digest.previewing import preview_version

        return preview_version(self._runtime, as_of)

    def kept_digests(
        self, *, limit: int = 20, before: datetime | None = None, until: date | None = None
    ) -> list[KeptDigest]:
        """List the digests that were kept, newest first, each with its watchlist.

        Args:
            limit: The most to return.
            before: Only those started earlier. For the next page, pass the last one's `started_at`.
            until: Only those whose as-of date is this day or earlier.

        Example:
            for kept in workspace.kept_digests():
                print(kept.as_of, kept.watchlist, kept.pressing)
        """
        from citedesk.flows.digest.kept import kept_digests

        return kept_digests(self._runtime, limit, before, until)
