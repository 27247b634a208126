"""This module says where each kind of SEC report keeps its business, risks, results and legal matters."""

from typing import Literal

import polars as pl

Part = Literal["business", "risk_factors", "discussion", "legal"]

ANNUAL_FORMS = ("10-K", "10-K405", "10-KT", "10-KSB", "20-F", "40-F")
QUARTERLY_FORMS = ("10-Q", "10-QT", "10-QSB")
SHAREHOLDERS_REPORT = "EX-13"
"""Some companies give their discussion and their statements in this exhibit to the annual report."""
_SECTIONS: dict[Part, dict[str, str]] = {
    "business": {"10-K": "Item 1", "20-F": r"Item 4(\.?[B-D])?"},
    "risk_factors": {"10-K": "Item 1A", "10-Q": "Part II, Item 1A", "20-F": r"Item 3(\.?D)?"},
    "discussion": {
        "10-K": "Item 7",
        "10-KSB": "Item 6",
        "10-Q": "Part I, Item 2",
        "20-F": r"Item 5(\.?[A-E])?",
    },
    "legal": {"10-K": "Item 3", "10-Q": "Part II, Item 1", "20-F": r"Item 8(\.?A)?"},
}


def in_part(part: Part) -> pl.Expr:
    """Return an expression that says whether a row of a table of passages is in this part of its report."""
    in_item = pl.any_horizontal(
        pl.col("form").str.starts_with(form) & pl.col("section").str.contains(f"^{section}$")
        for form, section in _SECTIONS[part].items()
    )
    if part == "discussion":
        in_item |= pl.col("form").str.starts_with(SHAREHOLDERS_REPORT) | pl.col("section").str.starts_with(
            "Exhibit 13"
        )
    return in_item.fill_null(False)
