"""Marks each story that repeats an earlier one on the same company. Only earlier stories are consulted."""

from datetime import timedelta

import polars as pl

WINDOW = timedelta(hours=72)

_PREFIX = (
    r"^(?:(?:update[ds]?|breaking(?: news)?|corrected|correction|refile|rpt|exclusive|flash|actualiza(?:ción|do)?"
    r"|última hora|urgente|corrige)\s?\d?\s?[:\-–—]\s*)+"
)
_NUMBER = r"\d+(?:[.,]\d+)*"
_AMOUNT = rf"[$€£]\s?{_NUMBER}|{_NUMBER}\s?(?:%|percent|por ciento|[mb]illion|bn|mil\b|millones)"
_TELLING_DIGITS = 3
"""Two stories share "5%" by chance, but seldom "$2.87 billion"."""


def mark_copies(news: pl.DataFrame) -> pl.DataFrame:
    """Set `copy_of` to the id of the story repeated. `news` is sorted by company and time.

    A story repeats another that has the same headline but for case, punctuation and a prefix such as
    "UPDATE:", or one whose headline has the same figures, if they are telling enough to survive rewording
    and translation as a fingerprint.
    """
    headline = pl.col("headline").str.to_lowercase().str.replace(_PREFIX, "")
    keys = news.select(
        "company",
        "known_at",
        "id",
        wording=headline.str.extract_all(rf"-?{_NUMBER}%?|\w+|[$€£]").list.join(" "),
        amounts=_digits(headline.str.extract_all(_AMOUNT)),
        numbers=_digits(headline.str.extract_all(_NUMBER)),
    )
    telling = pl.col("amounts").str.count_matches(r"\d") >= _TELLING_DIGITS
    keys = keys.with_columns(figures=pl.when(telling).then("numbers"))
    return news.with_columns(keys.select(copy_of=pl.coalesce(_earlier("wording"), _earlier("figures"))))


def _digits(numbers: pl.Expr) -> pl.Expr:
    """Significant digits only, so that `2.87 billion` and `2.870 millones` agree."""
    return (
        numbers.list.eval(pl.element().str.replace_all(r"\D", "").str.strip_chars("0"))
        .list.sort()
        .list.join(" ")
    )


def _earlier(key: str) -> pl.Expr:
    previous_time, previous_id = (pl.col(name).shift().over("company", key) for name in ("known_at", "id"))
    return pl.when((pl.col(key) != "") & (pl.col("known_at") - previous_time <= WINDOW)).then(previous_id)
