"""This module reads the result of a user's own tool, or of another server's, whose shape is not known."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from citedesk.agent.sources.companies import Companies
from citedesk.agent.sources.echoes import Echoes, is_number
from citedesk.agent.sources.source import Source, ToolResult, dated, labelled_number
from citedesk.agent.sources.texts import passage_source
from citedesk.records.documents import Passage
from citedesk.records.evidence import Fact
from citedesk.tools.registry import Json

_TICKER_KEYS = ("ticker", "symbol")
_DATE_KEYS = ("day", "date", "period", "period_end", "as_of", "year")
_ERROR_KEYS = {"error", "errors", "error_message", "exception", "traceback"}
_WRAPPERS = {"result", "results", "data", "items", "value", "values"}
"""These keys say nothing of what a number measures."""
_SYMBOL = re.compile(r"\$?[A-Za-z\d^][A-Za-z\d.=:-]{0,15}")
_DIGITS = re.compile(r"-?\d{1,15}(?:\.\d{1,15})?")
_DEEPEST = 40


@dataclass(frozen=True)
class _Place:
    """A place in a result has the keys that lead to it, and the company and the date that stand nearest."""

    keys: tuple[str, ...] = ()
    ticker: str = ""
    when: str = ""
    depth: int = 0


def read_unknown(result: ToolResult, companies: Companies) -> Iterator[Source]:
    """Yield each number with its keys as its label, and each string as a text."""
    reader = _Reader(result.tool.rpartition(".")[2], Echoes(result.arguments), companies)
    return reader.read(result.data, _Place(ticker=reader.ticker_in(result.arguments)))


@dataclass(frozen=True)
class _Reader:
    """A reader walks one result."""

    tool: str
    echoes: Echoes
    companies: Companies

    def read(self, value: Any, place: _Place) -> Iterator[Source]:
        """Yield the sources in one part of the result."""
        place = replace(place, depth=place.depth + 1)
        if place.depth > _DEEPEST:
            return
        if isinstance(value, str):
            value = _parsed(value)
        if isinstance(value, list):
            for part in value:
                yield from self.read(part, place)
        elif isinstance(value, dict):
            yield from self._object(value, place)
        elif isinstance(value, str) and value.strip():
            text = self.echoes.struck_from(value)
            yield Source(self.tool, place.ticker, text=text, label=self._label(place), quotation=value)
        elif is_number(value) and not self.echoes.repeats(value):
            yield labelled_number(self.tool, self._label(place), value, place.ticker, place.when)

    def ticker_in(self, fields: Json) -> str:
        """Return the symbol that an object gives as its `ticker` or `symbol`, or ""."""
        for key, value in fields.items():
            if key.lower() in _TICKER_KEYS and isinstance(value, str) and _SYMBOL.fullmatch(value):
                return self.companies.symbol(value)
        return ""

    def _object(self, fields: Json, place: _Place) -> Iterator[Source]:
        if fields.get("status") == "error" or fields.get("isError") or fields.get("is_error"):
            return
        when = next((str(fields[key]) for key in _DATE_KEYS if isinstance(fields.get(key), str | int)), "")
        place = replace(place, ticker=self.ticker_in(fields) or place.ticker, when=when or place.when)
        if typed := self._fact_or_passage(fields, place.ticker):
            if not (typed.fact and self.echoes.repeats(typed.fact.value)):
                yield replace(typed, text=self.echoes.struck_from(typed.text))
            return
        for key, value in fields.items():
            if _words(key).replace(" ", "_") in _ERROR_KEYS:
                continue
            if self.companies.is_known(key):
                yield from self.read(value, replace(place, ticker=key))
            else:
                yield from self.read(value, replace(place, keys=(*place.keys, key)))

    def _fact_or_passage(self, fields: Json, ticker: str) -> Source | None:
        with suppress(ValueError):  # it has another shape, or its period is no date
            return dated(Fact.model_validate(fields), ticker)
        with suppress(ValueError):
            return passage_source(Passage.model_validate(fields), ticker, self.companies)
        return None

    def _label(self, place: _Place) -> str:
        keys = [key for key in place.keys if key.lower() not in _WRAPPERS][-2:] or [self.tool]
        return self.echoes.struck_from(" ".join(map(_words, keys)))


def _words(key: str) -> str:
    """Spell a key as words: `changePct` is `change %`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", key).lower()
    return re.sub(r"\b(?:pct|percent(?:age)?)\b", "%", words)


def _parsed(text: str) -> Any:
    """Many servers send their JSON, or a number, as a string."""
    if _DIGITS.fullmatch(text):
        return float(text) if "." in text else int(text)
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return text
