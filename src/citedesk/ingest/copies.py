"""Marks each story that repeats an earlier one on the same company. Only earlier stories are consulted."""

from datetime import timedelta

import polars as pl

WINDOW = timedelta(hours=72)

_PREFIX = (
    r"^(?:(?:update[ds]?|breaking(?: news)?|corrected|correction|refile|rpt|exclusive|flash|actualiza(?:ción|do)?"
    r"|última hora|urgente|corrige)\s?\d?\s?[:\-–—]\s*)+"
)
_NUMBER = r"\d+(?:[.,]\d+)*"
_SUFFIX = r"\s?(?:%|percent|por ciento|[mb]illion|bn|mil millones|millones)"
_AMOUNT = rf"[$€£]\s?{_NUMBER}(?:{_SUFFIX})?|{_NUMBER}{_SUFFIX}"
_TELLING_DIGITS = 3
"""Two stories share "12.5%" or "$5 billion" by chance, but seldom "$2.87 billion"."""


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
        amounts=headline.str.extract_all(_AMOUNT).list.eval(_value(pl.element())).list.sort().list.join(" "),
        numbers=headline.str.count_matches(_NUMBER),
    )
    telling = pl.col("amounts").str.contains(
        rf"(?:^| )[1-9]\d{{{_TELLING_DIGITS - 2},}}[1-9]0*\.0(?: |$)| .*\d"
    )
    keys = keys.with_columns(figures=pl.when(telling).then(pl.format("{}/{}", "amounts", "numbers")))
    return news.with_columns(keys.select(copy_of=pl.coalesce(_earlier("wording"), _earlier("figures"))))


def _value(amount: pl.Expr) -> pl.Expr:
    """One spelling for each value, so that `2.87 billion` and `2.870 millones` agree."""
    digits = (
        amount.str.extract(f"({_NUMBER})").str.replace_all(r"[.,](\d{3})\b", "${1}").str.replace(",", ".")
    )
    scale = (
        pl.when(amount.str.contains("billion|bn|mil m")).then(1e9).when(amount.str.contains("mill")).then(1e6)
    )
    value = (digits.cast(pl.Float64, strict=False) * scale.otherwise(1.0)).round(2).cast(pl.String)
    return pl.when(amount.str.contains("%|percent|ciento")).then(value + "%").otherwise(value)


def _earlier(key: str) -> pl.Expr:
    previous_time, previous_id = (pl.col(name).shift().over("company", key) for name in ("known_at", "id"))
    return pl.when((pl.col(key) != "") & (pl.col("known_at") - previous_time <= WINDOW)).then(previous_id)
