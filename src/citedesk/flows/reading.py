"""`extract` and `tone` have stories read, and keep what is found. A story is never paid for twice."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time
from typing import Any, ClassVar

import polars as pl

from citedesk.desk.assignment import names_company
from citedesk.desk.prompts import inert
from citedesk.desk.reading import EXTRACT, TONE, Reading, Row, Text, story_text
from citedesk.documents.stored import StoredDocument, documents_known
from citedesk.errors import CitedeskError
from citedesk.evidence.extraction import read_story
from citedesk.evidence.releases import release_excerpts
from citedesk.flows.base import Flow
from citedesk.ingest.saving import save_derived
from citedesk.market.asof import AsOf
from citedesk.market.cutoff import When, parse_when
from citedesk.market.schema import NEWS
from citedesk.records.journal import RunRecord
from citedesk.records.reading import StoriesRead
from citedesk.records.runs import OnShare
from citedesk.runtime.evidence import listed_tickers
from citedesk.runtime.run import Run
from citedesk.settings.models import RULES
from citedesk.stops import is_final

_SAME_AS_THE_STORY = ("company", "symbol", "known_at", "day", "id")
_NOT_SHOWN = ("company", "day", "model", "source", "text_id")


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
        companies = sorted({view.company(ticker).id for ticker in names}) if names else list(view.listed)
        texts = self._texts(view, companies, _beginning(start))
        stories = sorted(texts, key=lambda text: text.origin["known_at"], reverse=True)
        found, done = list[Row | None](), 0

        async def read(story: Text) -> None:
            nonlocal done
            if any(map(is_final, run.stops)):
                return
            with run.collecting_stops():
                found.extend(await self._read(run, story))
                done += 1
                if on_progress:
                    on_progress(f"{done:,} of {len(stories):,} stories", done / len(stories))

        async with self.runtime.open_models(self.settings, verifier=False) as models:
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

    def _texts(self, view: AsOf, companies: list[str], start: datetime) -> Iterator[Text]:
        """Yield what there is to read."""
        for row in _stories(view, companies, start):
            yield _text(view, row, story_text(row["headline"], row["body"]))

    async def _read(self, run: Run, text: Text) -> list[Row | None]:
        reading, model = self.reading, self.settings.model
        if reading.by_rules and model == RULES:
            reply = json.dumps(reading.by_rules(text))
        else:
            request = reading.request(text, self.settings.max_tokens)
            reply = (await run.ask(request, reading.name, reuse=True)).text
        origin = text.origin | {"model": model, "source": model}
        return [values | origin if values else None for values in reading.read(reply, text)]

    def _keep(self, found: Sequence[Row | None]) -> list[Row]:
        table = self.reading.table
        kept = sorted(
            filter(None, found), key=lambda row: (row["known_at"], row["id"], bool(row.get("span")))
        )
        if kept:
            save_derived(self.runtime.store, table, pl.DataFrame(kept, table.columns))
        return kept


class ExtractFlow(ReadingFlow):
    """This flow reads guidance and key figures out of stories, earnings releases and calls."""

    kind = "extract"
    reading = EXTRACT

    def _texts(self, view: AsOf, companies: list[str], start: datetime) -> Iterator[Text]:
        """Yield the stories and passages in which something could be confirmed. No other is worth a call."""
        for row in _stories(view, companies, start):
            symbol, name = _called_then(view, row)
            # A later name only recognises a story that already uses it, and is never shown to a model.
            name = name or view.listed[row["company"]].name
            # A story that only mentions a company in passing has other companies' figures.
            if names_company(row["headline"], symbol, name):
                words = story_text(row["headline"], row["body"])
                if findings := read_story(words, symbol, name, row["known_at"].year):
                    yield _text(view, row, words)._replace(findings=findings)
        for document in documents_known(view, companies):
            if document.known_at >= start:
                yield from _passages(view, document)


class ToneFlow(ReadingFlow):
    """This flow has a model score each story's tone."""

    kind = "tone"
    reading = TONE


def _beginning(start: When) -> datetime:
    first = parse_when(start) or date(1950, 1, 1)
    moment = first if isinstance(first, datetime) else datetime.combine(first, time.min)
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)


def _stories(view: AsOf, companies: list[str], start: datetime) -> Iterator[Row]:
    news = view.rows(NEWS, companies).filter(pl.col("copy_of").is_null(), pl.col("known_at") >= start)
    return news.iter_rows(named=True)


def _passages(view: AsOf, document: StoredDocument) -> Iterator[Text]:
    row = document._asdict() | {"day": None}  # with no day, a stored row keeps its `known_at`
    _, name = _called_then(view, row)
    for excerpt in release_excerpts(view, document, name or view.listed[document.company].name, inert):
        text = _text(view, row | {"id": excerpt.id}, excerpt.text)
        yield text._replace(findings=excerpt.findings, origin=text.origin | {"text_id": document.text_id})


def _text(view: AsOf, row: Row, words: str) -> Text:
    symbol, name = _called_then(view, row)
    origin = {column: row[column] for column in _SAME_AS_THE_STORY}
    return Text(words, view.listed[row["company"]], name or symbol, origin, [])


def _called_then(view: AsOf, row: Row) -> tuple[str, str | None]:
    """Return the symbol and the name that the row's company had when the row became known."""
    company = view.listed[row["company"]]
    if not company.has_dated_symbols:
        return row["symbol"], company.name
    then = view.at(row["known_at"])
    symbol = then.symbol(company)
    return symbol, then.owner(symbol).name
