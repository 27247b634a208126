"""This module makes the sample's stories and posts.

Columns that start with `true_` hold what a reader should find.
"""

from string import Formatter

import numpy as np
import polars as pl

from citedesk.ingest.sample.companies import Companies
from citedesk.ingest.sample.phrases import EARNINGS, EVENTS, POSTS, PREFIXES, PUBLISHERS
from citedesk.market.calendar import Indices, Times

STORIES_A_WEEK, POSTS_A_WEEK, BOT_POSTS_A_WEEK = 0.62, 1.0, 0.2
SYNDICATED, TRANSLATED = 0.2, 0.1
_ALL = (*EVENTS, *EARNINGS)


def make_news(
    companies: Companies, statements: pl.DataFrame, closes: Times, random: np.random.Generator
) -> pl.DataFrame:
    """Return the stories.

    Counting its earnings reports, a company has one in a little under half of its weeks.
    """
    events = _scattered(companies, closes, STORIES_A_WEEK, random)
    event = random.integers(len(EVENTS), size=len(events))
    latest = events.sort("_session").join_asof(
        statements.select("_company", "_session", "revenue").sort("_session"),
        on="_session",
        by="_company",
        check_sortedness=False,
    )
    guides = np.array([e.metric is not None for e in EVENTS])[event]
    times_revenue = np.where(
        guides, random.uniform(3.8, 4.4, len(event)), random.uniform(0.03, 0.6, len(event))
    )
    events = latest.with_columns(event=event, amount=pl.col("revenue") * times_revenue).drop("revenue")
    reports = statements.filter(pl.col("filed") > companies.days[0].item())
    after_the_close = random.integers(300, 7_200, len(reports)).astype("timedelta64[s]")
    reports = reports.select(
        "_company",
        "_session",
        at=closes[reports["_session"].to_numpy()] + after_the_close,
        event=len(EVENTS) + 1 + pl.col("_surprise").round().clip(-1, 1).cast(pl.Int64),
        amount="revenue",
        eps="eps_diluted",
    )
    originals = pl.concat([events, reports], how="diagonal").sort("at", "_company").with_row_index("story")
    originals = originals.with_columns(spanish=random.random(len(originals)) < 0.3, prefix=0, outlet=0)

    def copies(share: float) -> pl.DataFrame:
        chosen = originals.filter(random.random(len(originals)) < share)
        later = random.integers(300, 36_000, len(chosen)).astype("timedelta64[s]")
        return chosen.with_columns(
            at=chosen["at"].to_numpy() + later, outlet=1, prefix=random.integers(3, size=len(chosen))
        )

    stories = pl.concat(
        [originals, copies(SYNDICATED), copies(TRANSLATED).with_columns(~pl.col("spanish"))],
        how="vertical_relaxed",
    )
    stories = stories.sort("at", "story").with_columns(id=pl.format("S{}", pl.int_range(pl.len()) + 1))
    stories = stories.with_columns(
        name=companies.names.gather(stories["_company"]),
        ticker=companies.symbols(stories["_company"].to_numpy(), stories["_session"].to_numpy()),
        amount=pl.col("amount").round_sig_figs(3),
        high=(pl.col("amount") * 1.05).round_sig_figs(3),
        true_copy_of=pl.when(pl.col("outlet") > 0).then(pl.col("id").first().over("story")),
    )
    return pl.concat(_worded(rows) for rows in stories.partition_by("event", "spanish")).sort(
        "published_at", "id"
    )


def make_posts(companies: Companies, closes: Times, random: np.random.Generator) -> pl.DataFrame:
    """Return the posts. People lean any way, while bots, whose accounts are days old, are always bullish."""
    people, bots = (_scattered(companies, closes, rate, random) for rate in (POSTS_A_WEEK, BOT_POSTS_A_WEEK))
    posts = pl.concat(
        [
            people.with_columns(
                true_lean=random.integers(-1, 2, len(people)),
                account_age_days=random.integers(61, 4_000, len(people)),
            ),
            bots.with_columns(
                true_lean=np.ones(len(bots), dtype=np.int64),
                account_age_days=random.integers(1, 45, len(bots)),
            ),
        ]
    ).sort("at", "_company")
    phrases = pl.Series([phrase for lean in (-1, 0, 1) for phrase in POSTS[lean]])
    said = phrases.gather(4 * (posts["true_lean"].to_numpy() + 1) + random.integers(4, size=len(posts)))
    return posts.select(
        "_company",
        "account_age_days",
        "true_lean",
        id=pl.format("P{}", pl.int_range(pl.len()) + 1),
        published_at=pl.col("at").dt.replace_time_zone("UTC"),
        text="$" + companies.symbols(posts["_company"].to_numpy(), posts["_session"].to_numpy()) + " " + said,
    )


def _scattered(
    companies: Companies, closes: Times, a_week: float, random: np.random.Generator
) -> pl.DataFrame:
    """Return random moments at any hour of any day, to the second, while each company is listed."""
    seconds = int((closes[-1] - closes[0]) // np.timedelta64(1, "s"))
    count = random.poisson(a_week * seconds / 604_800 * len(companies))
    company: Indices = random.integers(len(companies), size=count)
    at = closes[0] + random.integers(seconds, size=count).astype("timedelta64[s]")
    session = np.searchsorted(closes, at)
    return pl.DataFrame({"_company": company, "_session": session, "at": at}).filter(
        session < companies.delisted[company]
    )


def _worded(rows: pl.DataFrame) -> pl.DataFrame:
    """Write the text of stories that share one event and one language."""
    event, spanish = _ALL[rows["event"][0]], rows["spanish"][0]
    eps = pl.col("eps").cast(pl.Decimal(12, 2)).cast(pl.String)
    fields = {
        "name": pl.col("name"),
        "amount": _money(pl.col("amount"), spanish),
        "high": _money(pl.col("high"), spanish),
        "eps": eps.str.replace(".", ",", literal=True) + " dólares"
        if spanish
        else ("$" + eps).str.replace("$-", "-$", literal=True),
    }

    def fill(template: str) -> pl.Expr:
        pieces = Formatter().parse(template)
        return pl.concat_str(
            part for text, name, _, _ in pieces for part in (pl.lit(text), *([fields[name]] if name else []))
        )

    language = "es" if spanish else "en"
    headline, body = event.spanish if spanish else event.english
    return rows.select(
        "_company",
        "id",
        "ticker",
        "true_copy_of",
        published_at=pl.col("at").dt.replace_time_zone("UTC"),
        headline=pl.col("prefix").replace_strict(dict(enumerate(PREFIXES[language]))) + fill(headline),
        body=fill(body),
        source=pl.col("outlet").replace_strict(dict(enumerate(PUBLISHERS[language]))),
        true_sign=pl.lit(event.sign),
        true_metric=pl.lit(event.metric, pl.String),
        true_value=pl.when(pl.lit(event.metric is not None)).then("amount"),
        true_high=pl.when(pl.lit("{high}" in body)).then("high"),
        true_eps="eps",
    )


def _money(amount: pl.Expr, spanish: bool) -> pl.Expr:
    def digits(scale: float) -> pl.Expr:
        return (amount / scale).round(3).cast(pl.String).str.strip_suffix(".0")

    if spanish:
        grouped = digits(1e6).str.replace(".", ",", literal=True).str.replace(r"^(\d+)(\d{3})$", "${1}.${2}")
        return grouped + " millones de dólares"
    return "$" + pl.when(amount >= 1e9).then(digits(1e9) + " billion").otherwise(digits(1e6) + " million")
