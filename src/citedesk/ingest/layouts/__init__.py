"""This package holds what is known of vendors' files: one TOML file for each layout, and their loader.

To support another vendor, add a file here. Its keys are the fields of `Layout`. Headings are compared
without regard to case, spaces or underscores, but for single letters: Polygon has both `T` and `t`.
"""

import re
import tomllib
import unicodedata
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from pydantic import BaseModel, ConfigDict


class Conventions(BaseModel):
    """These are the things that a vendor's files take for granted. The user's options come before them."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    basis: str | None = None
    market: str | None = None
    currency: str | None = None
    scale: float | None = None
    """Statements' amounts are counted in units of this size."""
    months: int | None = None
    """Each statement covers this many months."""
    year_to_date: list[str] = []
    """The flows under these headings, in lower case, run from the start of the fiscal year."""
    counts_follow_splits: bool = False
    """Past share counts are restated for every later split."""
    tz: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    volume_unit: dict[str, float] = {}
    """On each of these exchanges, one unit of volume is this many shares."""
    turnover_unit: float = 1
    """The value traded is counted in units of this size."""
    ticker: str | None = None
    """Rows are filed under this ticker if nothing else gives one."""
    stamped_at_open: bool = False
    """A bar's time is when its session opened, which for currencies and futures is the evening before."""
    negative_is_quote: bool = False
    """A price below zero stands for the midpoint of the bid and the ask, on a day with no trade."""
    whole_currency: bool = False
    """Prices are in pounds or rand even where the exchange quotes in pence or cents."""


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
    lacks: list[str] = []
    """It has none of these fields."""
    cells: dict[str, str] = {}
    """Under each of these headings, its first cell also matches this regular expression."""
    first_line: str | None = None
    """The file has no header. Its first line matches this, with commas between the cells, and `marks` heads it."""
    like: str | None = None
    """This names another layout's file, which supplies the keys and conventions that this one leaves out."""
    refusal: str | None = None
    """Such a table is not daily, and this says what to do."""
    columns: dict[str, list[str]] = {}
    """This gives each field's headings, best first. A field with an empty list is not read."""
    ignore: list[str] = []
    """These headings do not mean here what they usually do, and are not read."""
    stack: dict[str, str] = {}
    """The columns whose headings match the regular expression all hold this field, and each makes a row."""
    rewrite: dict[str, list[tuple[str, str]]] = {}
    """In each field's cells, these regular expressions are replaced in turn. `${1}` is the first group."""
    ticker_in_name: str | None = None
    """The first group of this regular expression finds the ticker in the file's name."""
    keep: dict[str, list[str]] = {}
    """Under each of these headings, only the rows with one of these values are read, the earliest for choice."""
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
    key = re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", heading[:200]))
    return key if len(key) == 1 else key.casefold()


@cache
def layouts() -> dict[str, Layout]:
    """Return every layout, by the name of its file without the suffix."""
    written = {
        file.name.removesuffix(".toml"): tomllib.loads(file.read_text("utf-8"))
        for file in sorted(files(__name__).iterdir(), key=str)
        if file.name.endswith(".toml")
    }

    def whole(keys: dict[str, Any]) -> dict[str, Any]:
        base = whole(written[keys["like"]]) if "like" in keys else {}
        return base | keys | {"conventions": base.get("conventions", {}) | keys.get("conventions", {})}

    return {name: Layout(**whole(keys)) for name, keys in written.items()}


def layout_of(
    headings: Sequence[str], fields: Collection[str] = (), file_name: str = "", first_row: Sequence[str] = ()
) -> Layout | None:
    """Return the layout that a table has. Of several that fit, it is the one that asks the most.

    In a tie, a special case comes before the layout that it is like.
    """
    keys = [heading_key(heading) for heading in headings]
    present, cells = set(keys), dict(zip(keys, first_row, strict=False))
    fitting = [
        (
            (len(marks), bool(layout.file_name), len(layout.cells), len(layout.fields), bool(layout.like)),
            layout,
        )
        for layout, marks in _marked()
        if marks <= present
        and all(field in fields for field in layout.fields)
        and not any(field in fields for field in layout.lacks)
        and re.search(layout.file_name or "", file_name)
        and all(re.search(form, cells.get(heading_key(name), "")) for name, form in layout.cells.items())
    ]
    return max(fitting, key=lambda pair: pair[0])[1] if fitting else None


def missing_header(first_row: Sequence[str]) -> list[str] | None:
    """Return the headings of a vendor's file that has none, going by its first row."""
    line = ",".join(cell[:40].strip() for cell in first_row[:20])
    for layout in layouts().values():
        if layout.first_line and re.fullmatch(layout.first_line, line):
            return next((marks for marks in layout.marks if len(marks) == len(first_row)), None)
    return None


def nearest_layout(headings: Sequence[str], known: Collection[str]) -> tuple[Layout, list[str]] | None:
    """Return the layout that a table most resembles, and the headings of it that the table lacks.

    The resemblance must rest on two headings, of which one is not among the `known` ones that any table has.
    """
    present, usual = set(map(heading_key, headings)), set(map(heading_key, known))
    choices = []
    for layout in layouts().values():
        for marks in layout.marks if layout.kind and not layout.like and not layout.first_line else ():
            shared = present.intersection(map(heading_key, marks))
            if len(shared) >= max(len(marks) / 2, 2) and shared - usual:
                lacking = [mark for mark in marks if heading_key(mark) not in present]
                choices.append((len(shared) / len(marks), layout, lacking))
    return max(choices, key=lambda choice: choice[0])[1:] if choices else None


@cache
def _marked() -> list[tuple[Layout, frozenset[str]]]:
    return [
        (layout, frozenset(map(heading_key, marks)))
        for layout in layouts().values()
        for marks in layout.marks or [[]]
    ]
