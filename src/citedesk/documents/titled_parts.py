"""This module finds a part of a report by its title, where the form's items do not mark it exactly.

A report to shareholders has no items, nor does a 10-K that only indexes them. A 20-F's items hold several parts each.
"""

from itertools import groupby

import polars as pl

from citedesk.documents.form_parts import in_part

_NUMBERING = r"(?:item ?)?(?:\d{1,2}\.?)? ?(?:[A-E]\.)? ?"
_OTHER_PARTS = (
    r"properties|legal proceedings|unresolved staff comments|(?:disclosure )?controls and procedures"
    r"|management.s (?:discussion|report).{0,90}|quantitative and qualitative.{0,40}|report of independent.{0,40}"
    r"|(?:notes to )?(?:the )?(?:consolidated )?financial statements.{0,30}"
    r"|(?:information about our )?executive officers"
    r"|market for (?:the )?(?:registrant|our).{0,90}|corporate governance|signatures?"
)


def risk_factors(passages: pl.DataFrame) -> pl.DataFrame:
    """Return the passages of a report's item of risk factors, without what precedes that title in a 20-F."""
    return _from_title_in_20f(passages.filter(in_part("risk_factors")), r"risk factors")


def risk_factors_by_title(passages: pl.DataFrame) -> pl.DataFrame:
    """Return the longest run of prose outside any item that goes from "Risk Factors" to another part's title."""
    inside = (
        pl.when(pl.col("section").str.contains("Item"))
        .then(False)
        .when(_has_title(r"risk factors"))
        .then(True)
        .when(_has_title(_OTHER_PARTS) | (pl.col("kind") == "table"))
        .then(False)
        .forward_fill()
        .over("whole")
    )
    rows = enumerate(passages.select(inside).to_series())
    runs = [
        [number for number, _ in run] for is_inside, run in groupby(rows, lambda row: row[1]) if is_inside
    ]
    return passages[max(runs, key=len)] if runs else passages.clear()


def business_opening(passages: pl.DataFrame) -> pl.DataFrame:
    """Return an annual report from where it starts to describe the business. A 20-F gives its history first."""
    if passages["section"].is_null().all():
        return _from_title(
            passages, r"(?:our |description of (?:the )?)?business(?: overview)?|overview|about us"
        )
    return _from_title_in_20f(passages.filter(in_part("business")), r"business overview")


def _from_title_in_20f(item: pl.DataFrame, title: str) -> pl.DataFrame:
    return _from_title(item, title) if item["form"].eq("20-F").any() else item


def _from_title(passages: pl.DataFrame, title: str) -> pl.DataFrame:
    """Return the passages from the first that has this title on a line of its own, or all if none has."""
    titled = passages.select(_has_title(title)).to_series().arg_true()
    return passages[titled[0] :] if len(titled) else passages


def _has_title(title: str) -> pl.Expr:
    return pl.col("text").str.contains(rf"(?im)^{_NUMBERING}(?:{title})[.:]?$")
