"""Having stories read, and keeping what is found in the store. A story is never paid for twice."""

import json
from collections.abc import Callable, Sequence
from datetime import date, datetime, time
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl

from citedesk.desk.assignment import names_company
from citedesk.desk.reading import Reading, story_text
from citedesk.errors import CitedeskError
from citedesk.ingest.merge import Merge
from citedesk.journal import new_run_id
from citedesk.journal.spending import CapReached
from citedesk.market.cutoff import When, parse_when
from citedesk.market.schema import FIGURES, NEWS
from citedesk.models.interface import ModelError
from citedesk.records.reading import StoriesRead
from citedesk.records.runs import Failure
from citedesk.settings.models import RULES
from citedesk.workspace.home import Home
from citedesk.workspace.job import open_job
from citedesk.workspace.settings import Settings

_SAME_AS_THE_STORY = ("company", "symbol", "known_at", "day", "id")


async def read_stories(
    home: Home,
    reading: Reading,
    tickers: Sequence[str] | None,
    start: When,
    as_of: When,
    settings: Settings,
    on_progress: Callable[[str, float], None] | None,
) -> StoriesRead:
    market = home.present()
    view = market.on(tickers[0] if tickers else None, as_of)
    keys = sorted({view.company(ticker).id for ticker in tickers}) if tickers else list(view.listed)
    news = view.rows(NEWS, keys).filter(pl.col("copy_of").is_null(), pl.col("known_at") >= _beginning(start))
    stories = []
    for row in news.sort("known_at", descending=True, maintain_order=True).iter_rows(named=True):
        company, text = view.listed[row["company"]], story_text(row["headline"], row["body"])
        # A story that only mentions a company in passing has other companies' figures.
        about = reading.table is not FIGURES or names_company(row["headline"], row["symbol"], company.name)
        if about and reading.wanted(text):
            stories.append((row, company, text))

    async with open_job(home, settings) as job:
        if not job.tiers and not (reading.by_rules and settings.model == RULES):
            raise CitedeskError(
                "bad_option", f"`{reading.name}` cannot use {settings.model}. Name a model with --model."
            )
        run_id, stops, found = new_run_id(), list[Failure](), list[dict[str, Any] | None]()
        job.start(run_id, reading.name, {}, None, view.cutoff.date())
        done = 0

        async def read(story: tuple[Any, ...]) -> None:
            nonlocal done
            row, company, text = story
            if reading.by_rules and not job.tiers:
                reply = json.dumps(reading.by_rules(text))
            elif any(stop.code in ("capped", "model_unusable", "model_unreachable") for stop in stops):
                return
            else:
                request = reading.request(text, company, row["symbol"], settings.max_tokens)
                try:
                    reply = (
                        await job.caller.ask(job.tiers["deep"], request, run_id, reading.name, reuse=True)
                    ).text
                except (CapReached, ModelError) as error:
                    code = f"model_{error.kind}" if isinstance(error, ModelError) else "capped"
                    stops.append(Failure(code=code, message=str(error)))
                    return
            origin = {name: row[name] for name in _SAME_AS_THE_STORY} | {
                "model": settings.model,
                "source": settings.model,
            }
            found.extend(values and values | origin for values in reading.read(reply, text, company))
            done += 1
            if on_progress:
                on_progress(f"{done:,} of {len(stories):,} stories", done / len(stories))

        await job.each(read, stories)

    kept = sorted(filter(None, found), key=lambda row: (row["known_at"], row["id"], bool(row.get("span"))))
    if kept:
        with home.store.edit() as (snapshot, changes):
            rows = pl.DataFrame(kept, reading.table.columns)
            changes.update(Merge(snapshot, {reading.table.name: [rows]}).tables)
    error = next((stop for stop in stops if stop.code != "capped"), None)
    result = StoriesRead(
        run_id=run_id,
        outcome="error" if error else "capped" if stops else "published",
        reason=(error or stops[0]).message if stops else None,
        error=error,
        model=settings.model,
        stories=len(stories),
        read=done,
        kept=[
            {name: value for name, value in row.items() if name not in ("company", "day", "model", "source")}
            for row in kept
        ],
        discarded=len(found) - len(kept),
        usage=home.journal.spending.usage(run_id),
    )
    home.journal.finish(
        run_id, result.outcome, result.reason, result.model_dump(mode="json", exclude={"kept"})
    )
    return result


def _beginning(start: When) -> datetime:
    first = parse_when(start) or date(1950, 1, 1)
    moment = first if isinstance(first, datetime) else datetime.combine(first, time.min)
    return moment.replace(tzinfo=moment.tzinfo or ZoneInfo("UTC")).astimezone(ZoneInfo("UTC"))
