"""This module marks each story that repeats an earlier one on the same company.

It never looks at later stories.
"""

import re
from datetime import timedelta
from functools import lru_cache

import polars as pl

from citedesk.text.vocabulary import DIRECTIONS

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
_OPENING = 400
"""This many characters of a body are searched for figures."""
_NEIGHBOURS = 4
_FEWEST_WORDS, _LEAST_SHARED = 4, 0.7
_MINOR = (
    "a an the of to in on at for by with and as its it is are has have will from after says said s inc corp co "
    "el la los las un una de del en por para con y su sus al tras es"
).split()
_ENDING = re.compile(r"(?:ing|ed|es|s|e)$")
_SIDES = {word: sign for word, (sign, _) in DIRECTIONS.items() if sign} | {
    "not": 5,
    "no": 5,
    "denies": 5,
    "niega": 5,
}
_AT_ONCE = 100_000


def mark_copies(news: pl.DataFrame) -> pl.DataFrame:
    """Set `copy_of` to the id of the story repeated. `news` is sorted by company and time.

    A story repeats another that has the same headline but for case, punctuation and a prefix such as
    "UPDATE:"; or the same figures, if they are telling enough to survive rewording and translation as a
    fingerprint; or nearly the same words, with the same names, numbers and direction.
    """
    company = pl.col("company")
    part = (pl.int_range(pl.len()).first().over(company) // _AT_ONCE).alias("part")
    sizes = news.select(part.rle().struct.field("len")).to_series()
    marks = [_marks(news.slice(end - size, size)) for size, end in zip(sizes, sizes.cum_sum(), strict=True)]
    return news.with_columns(copy_of=pl.concat(marks)) if marks else news


def mark_copies_around(news: pl.DataFrame, changed: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """Mark again only the stories that changed rows can affect. Also return how many of those are copies."""
    if changed.is_empty():
        return news, 0
    spans = changed.group_by("company").agg(first=pl.min("known_at"), last=pl.max("known_at"))
    first, last = (
        pl.col("company").replace_strict(spans["company"], spans[end], default=None)
        for end in ("first", "last")
    )
    consulted = news.select(
        pl.col("known_at").is_between(first - WINDOW, last + WINDOW).fill_null(False)
    ).to_series()
    marked = mark_copies(news if consulted.all() else news.filter(consulted))
    affected = marked.select(pl.col("known_at") >= first).to_series()
    marks = marked["copy_of"].filter(affected)
    column = news["copy_of"].clone().scatter(consulted.arg_true().filter(affected), marks)
    return news.with_columns(column), marks.count()


def _marks(news: pl.DataFrame) -> pl.Series:
    headline = pl.col("headline").str.replace(f"(?i){_PREFIX}", "")
    stories = news.select("company", "known_at", "id", headline, opening=pl.col("body").str.head(_OPENING))
    stories = stories.with_row_index().with_columns(lower=pl.col("headline").str.to_lowercase())
    # Most stories have no other within the window, and need no reading.
    close = (pl.col("known_at").diff() <= WINDOW) & (pl.col("company") == pl.col("company").shift())
    stories = stories.filter(close.fill_null(False) | close.shift(-1).fill_null(False))
    lower = pl.col("lower")
    stories = stories.with_columns(
        wording=lower.str.extract_all(rf"-?{_NUMBER}%?|\w+|[$€£]").list.join(" "),
        numbers=lower.str.count_matches(_NUMBER),
        side=lower.str.extract_all(r"\w+")
        .list.eval(pl.element().replace_strict(_SIDES, default=0, return_dtype=pl.Int32))
        .list.sum(),
    )
    # A headline with no figure leaves them to the body.
    text = pl.when(pl.col("numbers") > 0).then(lower).otherwise(pl.col("opening").str.to_lowercase())
    amounts = (
        text.str.extract_all(_AMOUNT).list.eval(_value(pl.element())).list.unique().list.sort().list.join(" ")
    )
    telling = pl.col("amounts").str.contains(
        rf"(?:^| )[1-9]\d{{{_TELLING_DIGITS - 2},}}[1-9]0*\.0(?: |$)| .*\d"
    )
    # Two long texts can share a few round percentages by chance.
    telling &= (pl.col("numbers") > 0) | pl.col("amounts").str.contains(r"\d(?: |$)|\.[1-9]")
    stories = stories.with_columns(amounts=amounts).with_columns(
        figures=pl.when(telling).then(pl.format("{}/{}", "amounts", "numbers"))
    )
    stories = stories.with_columns(copy_of=pl.coalesce(_earlier("wording"), _earlier("figures")))
    found = stories["copy_of"].fill_null(_reworded(stories))
    return pl.repeat(None, len(news), dtype=pl.String, eager=True).scatter(stories["index"], found)


def _reworded(stories: pl.DataFrame) -> pl.Series:
    # They have to open with the same word: "Acme sues Bolt" is not "Bolt sues Acme".
    same = (pl.col("company").cast(pl.String), pl.col("side"), pl.col("wording").str.extract(r"\w+", 0).alias("first"),
            pl.col("lower").str.extract_all(_NUMBER).list.sort().list.join(" ").alias("digits"))  # fmt: skip
    own = stories.select("known_at", "id", "headline", group=pl.struct(same).hash()).with_row_index()
    own = own.sort("group", "index")
    found: list[str | None] = [None] * len(own)
    for back in range(_NEIGHBOURS, 0, -1):
        pairs = own.with_columns(pl.all().shift(back).name.prefix("other_")).filter(
            pl.col("group") == pl.col("other_group"), pl.col("known_at") - pl.col("other_known_at") <= WINDOW
        )
        for row, one, other, other_id in pairs.select(
            "index", "headline", "other_headline", "other_id"
        ).iter_rows():
            if _alike(one, other):
                found[row] = other_id
    return pl.Series(found, dtype=pl.String)


def _alike(one: str, other: str) -> bool:
    """Return whether two headlines tell one story. They do not if each has a name that the other lacks."""
    (words, names), (other_words, other_names) = _stems(one), _stems(other)
    enough = max(_FEWEST_WORDS, _LEAST_SHARED * len(words | other_words))
    return len(words & other_words) >= enough and (names <= other_words or other_names <= words)


@lru_cache(maxsize=4096)
def _stems(headline: str) -> tuple[frozenset[str], frozenset[str]]:
    """Return the stems of all the headline's words, and the stems of its capitalised words."""
    stems = {
        word: _ENDING.sub("", word.lower())
        for word in re.findall(r"\w+", headline)
        if word.lower() not in _MINOR
    }
    return frozenset(stems.values()), frozenset(stem for word, stem in stems.items() if word[0].isupper())


def _value(amount: pl.Expr) -> pl.Expr:
    """Spell each amount in one way, so that `2.87 billion` and `2.870 millones` agree."""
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
