"""This module lists the digests that were kept, without opening their results, which can be long."""

import json
from datetime import date, datetime
from typing import Any

from citedesk.flows.history import History
from citedesk.records.digest import Digest, KeptDigest
from citedesk.runtime.context import Runtime

ABOUT = "about"
"""This document of a digest's run holds what a list shows."""


def about(digest: Digest) -> dict[str, Any]:
    """Return what a list shows of a digest, beyond what it shows of any run."""
    pressing = len(digest.stocks)
    return {
        "watchlist": digest.watchlist,
        "subject": digest.subject,
        "pressing": pressing,
        "covered": pressing + len(digest.quiet),
    }


def kept_digests(
    runtime: Runtime, limit: int, before: datetime | None, until: date | None
) -> list[KeptDigest]:
    """List digests, newest first."""
    runs = History(runtime).listed(limit, None, None, "digest", before, until)
    bodies = dict(runtime.journal.recall.bodies([run.run_id for run in runs], ABOUT))
    return [
        KeptDigest(
            run_id=run.run_id,
            as_of=run.as_of,
            started_at=run.started_at,
            outcome=run.outcome,
            **json.loads(bodies.get(run.run_id, "{}")),
        )
        for run in runs
    ]
