"""`extract` and `tone` have stories read, and keep what is found. A story is never paid for twice."""

import json
from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from typing import Any, ClassVar, NamedTuple

import polars as pl

from citedesk.desk.assignment import names_company
from citedesk.desk.reading import EXTRACT, TONE, Reading, Row, story_text
from citedesk.errors import CitedeskError
from citedesk.flows.base import Flow
from citedesk.ingest.saving import save_derived
from citedesk.market.asof import AsOf
from citedesk.market.cutoff import When, parse_when
from citedesk.market.identity import Company
from citedesk.market.schema import FIGURES, NEWS
from citedesk.records.journal import RunRecord
from citedesk.records.reading import StoriesRead
from citedesk.records.runs import OnShare
from citedesk.runtime.evidence import listed_tickers
from citedesk.runtime.run import Run
from citedesk.settings.models import RULES
from citedesk.stops import is_final

_SAME_AS_THE_STORY = ("company", "symbol", "known_at", "day", "id")
_NOT_SHOWN = ("company", "day", "model", "source")


class _Story(NamedTuple):
    row: Row
    company: Company
    text: str


class ReadingFlow(Flow):
    """A reading flow asks one thing of every story, and adds the answers to a table of the store."""

    reading: ClassVar[Reading]
    result_type = StoriesRead

    async def execute(
        self, tickers: Sequence[str] | None, start: When, as_of: When, on_progress: OnShare | None = None
    ) -> StoriesRead:
        """Read the stories from `start` up to `as_of`, newest first."""
        names = listed_tickers(tickers)
        view = self.runtime.present().on(names[0] if names else None, as_of)
        stories, found, done = self._stories(view, names, start), list[Row | None](), 0

        async def read(story: _Story) -> None:
            nonlocal done
            if any(map(is_final, run.stops)):
                return
            with run.collecting_stops():
                found.extend(await self._read(run, story))
                done += 1
                if on_progress:
                    on_progress(f"{done:,} of {len(stories):,} stories", done / len(stories))

        async with self.runtime.open_models(self.settings) as models:
            if not models.tiers and not (self.reading.by_rules and self.settings.model == RULES):
                message = f"`{self.kind}` cannot use {self.settings.model}. Name a model with --model."
                raise CitedeskError("bad_option", message)
            async with self.runtime.run(self.kind, models, as_of=view.cutoff.date()) as run:
                await models.each(read, stories)
                kept = self._keep(found)
                result = StoriesRead(
                    run_id=run.id,
                    **run.ending.fields(),
                    model=self.settings.model,
                    stories=len(stories),
                    read=done,
                    kept=[
                        {name: value for name, value in row.items() if name not in _NOT_SHOWN} for row in kept
                    ],
                    discarded=len(found) - len(kept),
                    usage=run.usage,
                )
                run.finish(result.model_dump(mode="json", exclude={"kept"}))
        return result

    def stored_result(self, record: RunRecord) -> dict[str, Any]:
        """The rows that were kept are in the store, and not in the journal."""
        return super().stored_result(record) | {"kept": []}

    def _stories(self, view: AsOf, tickers: list[str] | None, start: When) -> list[_Story]:
        keys = sorted({view.company(ticker).id for ticker in tickers}) if tickers else list(view.listed)
        news = view.rows(NEWS, keys).filter(
            pl.col("copy_of").is_null(), pl.col("known_at") >= _beginning(start)
        )
        stories = []
        for row in news.sort("known_at", descending=True, maintain_order=True).iter_rows(named=True):
            company, text = view.listed[row["company"]], story_text(row["headline"], row["body"])
            # A story that only mentions a company in passing has other companies' figures.
            about = self.reading.table is not FIGURES or names_company(
                row["headline"], row["symbol"], company.name
            )
            if about and self.reading.wanted(text):
                stories.append(_Story(row, company, text))
        return stories

    async def _read(self, run: Run, story: _Story) -> list[Row | None]:
        reading, model = self.reading, self.settings.model
        if reading.by_rules and model == RULES:
            reply = json.dumps(reading.by_rules(story.text))
        else:
            request = reading.request(
                story.text, story.company, story.row["symbol"], self.settings.max_tokens
            )
            reply = (await run.ask(request, reading.name, reuse=True)).text
        origin = {name: story.row[name] for name in _SAME_AS_THE_STORY} | {"model": model, "source": model}
        return [
            values | origin if values else None for values in reading.read(reply, story.text, story.company)
        ]

    def _keep(self, found: Sequence[Row | None]) -> list[Row]:
        table = self.reading.table
        kept = sorted(
            filter(None, found), key=lambda row: (row["known_at"], row["id"], bool(row.get("span")))
        )
        if kept:
            save_derived(self.runtime.store, table, pl.DataFrame(kept, table.columns))
        return kept


class ExtractFlow(ReadingFlow):
    """This flow reads guidance and key figures out of stories."""

    kind = "extract"
    reading = EXTRACT


class ToneFlow(ReadingFlow):
    """This flow has a model score each story's tone."""

    kind = "tone"
    reading = TONE


def _beginning(start: When) -> datetime:
    first = parse_when(start) or date(1950, 1, 1)
    moment = first if isinstance(first, datetime) else datetime.combine(first, time.min)
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
