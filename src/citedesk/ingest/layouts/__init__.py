"""This package holds what is known of vendors' files: one TOML file for each layout, and their loader.

To support another vendor, add a file here. Its keys are the fields of `Layout`. Headings are compared
without regard to case, spaces or underscores.
"""

import re
import tomllib
import unicodedata
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from importlib.resources import files

from pydantic import BaseModel, ConfigDict


class Conventions(BaseModel):
    """These are the things that a vendor's files take for granted. The user's options come before them."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    basis: str | None = None
    market: str | None = None
    currency: str | None = None
    scale: float | None = None
    """Statements' amounts are counted in units of this size."""
    tz: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    volume_unit: float = 1
    """One unit of volume is this many shares."""


class Layout(BaseModel):
    """A layout says how to recognise one vendor's table, and how to read it."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    """The name completes the sentence "It is ...", as "NSE's bhavcopy" does."""
    kind: str | None = None
    """This is the kind of table. With none, the table's fields decide."""
    marks: list[list[str]] = []
    """A table of this layout has every heading in one of these lists."""
    fields: list[str] = []
    """It also has these fields, under any of their usual headings."""
    file_name: str | None = None
    """Its file's name also contains this regular expression."""
    columns: dict[str, list[str]] = {}
    """This gives each field's headings, best first. A field with an empty list is not read."""
    keep: dict[str, list[str]] = {}
    """Under each of these headings, only the rows with one of these values are read."""
    conventions: Conventions = Conventions()

    def mapping(self, headings: Sequence[str]) -> dict[str, str]:
        """Return the heading that holds each field, in the form that `--map` takes."""
        written = {heading_key(heading): heading for heading in reversed(headings)}
        mapping = {}
        for field, names in self.columns.items():
            present = [written[key] for key in map(heading_key, names) if key in written]
            if present:
                mapping[field] = present[0]
            elif not names:
                mapping[field] = ""
        return mapping


@lru_cache(maxsize=4096)
def heading_key(heading: str) -> str:
    """Return the form in which headings are compared."""
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", heading[:200])).casefold()


@cache
def layouts() -> dict[str, Layout]:
    """Return every layout, by the name of its file without the suffix."""
    found = sorted((file for file in files(__name__).iterdir() if file.name.endswith(".toml")), key=str)
    return {
        file.name.removesuffix(".toml"): Layout(**tomllib.loads(file.read_text("utf-8"))) for file in found
    }


def layout_of(headings: Sequence[str], fields: Collection[str] = (), file_name: str = "") -> Layout | None:
    """Return the layout that a table has. Of several that fit, it is the one that asks the most."""
    keys = set(map(heading_key, headings))
    fitting = [
        ((len(marks), layout.file_name is not None, len(layout.fields)), layout)
        for layout, marks in _marked()
        if marks <= keys
        and all(field in fields for field in layout.fields)
        and re.search(layout.file_name or "", file_name)
    ]
    return max(fitting, key=lambda pair: pair[0])[1] if fitting else None


@cache
def _marked() -> list[tuple[Layout, frozenset[str]]]:
    return [
        (layout, frozenset(map(heading_key, marks)))
        for layout in layouts().values()
        for marks in layout.marks or [[]]
    ]
