"""This module gives the addresses that a report links to inside the app. A report in a file has none."""

from collections.abc import Iterable
from datetime import date
from itertools import count
from typing import NamedTuple
from urllib.parse import urlencode

_MOST_MARKS, _LONGEST_MARK = 4, 600
"""These keep an address short enough for any proxy."""


class Citation(NamedTuple):
    """A citation leads to a passage, and has an id that the way back leads to."""

    id: str
    address: str


class ReportLinks:
    """These are one page's links. Each opens a filing as of the report's own date."""

    def __init__(self, run_id: str, as_of: date) -> None:
        self._query = [("as_of", str(as_of)), ("run", run_id)]
        self._numbers = count(1)

    def passage(self, passage_id: str, sentences: Iterable[str] = ()) -> str:
        """Return the address of a passage, with these sentences or rows of it marked."""
        marks = [("mark", _whole_words(sentence)) for sentence in list(sentences)[:_MOST_MARKS]]
        return f"/passages/{passage_id}?{urlencode(self._query + marks)}"

    def citation(self, passage_id: str, sentences: Iterable[str] = ()) -> Citation:
        """Return the page's next citation of a passage."""
        number = next(self._numbers)
        return Citation(f"citation-{number}", f"{self.passage(passage_id, sentences)}&citation={number}")


def _whole_words(sentence: str) -> str:
    return sentence if len(sentence) <= _LONGEST_MARK else sentence[:_LONGEST_MARK].rpartition(" ")[0]
