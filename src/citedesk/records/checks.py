"""These types say what `check` takes and returns."""

import os
import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property

from pydantic import Field, computed_field

from citedesk.records.base import is_empty
from citedesk.records.claims import CheckResult
from citedesk.records.runs import Failure, Outcome, Usage

TextOrFile = str | bytes | os.PathLike[str]
"""A `str` is always the text itself, and never a file's name. `bytes` are a file's content."""
Sources = TextOrFile | Sequence[TextOrFile] | Mapping[str, TextOrFile]


class TextCheck(CheckResult):
    """This holds the checker's verdicts on a whole text. With a verifier it is the result of a run."""

    text: str = Field("", exclude=True, repr=False)
    """The claims' `start` and `end` are places in this text. It is left out of the JSON."""
    extracted_text: str | None = Field(None, exclude_if=is_empty, repr=False)
    """This repeats `text` if that was read out of HTML or a PDF, and so is not the file's own."""
    page_starts: dict[int, int] = Field({}, exclude_if=is_empty, repr=False)
    """Each page of a PDF starts at this place in the text."""
    notes: list[str] = Field([], exclude_if=is_empty)
    """These sentences say what could not be read, such as a source's scanned pages."""
    run_id: str | None = Field(None, exclude_if=is_empty)
    outcome: Outcome | None = Field(None, exclude_if=is_empty)
    """If it is `capped` or `error`, the verifier did not finish, and the verdicts are code's alone."""
    reason: str | None = Field(None, exclude_if=is_empty)
    error: Failure | None = Field(None, exclude_if=is_empty)
    usage: Usage | None = Field(None, exclude_if=is_empty)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        """Say whether every claim is supported, and any verifier finished. `unchecked` may still be false."""
        return super().ok and self.outcome in (None, "published")

    def line_at(self, place: int) -> int:
        """Return the number of the line that has this place in the text."""
        return bisect_right(self._line_starts, place)

    def page_at(self, place: int) -> int | None:
        """Return the number of the page that has this place in the text, if the text is a PDF's."""
        return max((page for page, start in self.page_starts.items() if start <= place), default=None)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]
