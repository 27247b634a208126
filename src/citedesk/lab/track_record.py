"""This module tallies how past decisions turned out."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import NormalDist
from typing import Literal

import polars as pl

from citedesk.desk.roles import CALLS
from citedesk.i18n import Phrase, store_phrases
from citedesk.market.asof import AsOf
from citedesk.market.schema import OUTCOMES
from citedesk.records.evidence import ANALYSTS, action_of
from citedesk.records.portfolio import Scored, Tally, TrackRecord, Waiting
from citedesk.settings.models import RULES

OUTDATED = pl.col("start").is_null()
"""This marks the outcomes that an earlier release scored, without dividends."""
_LISTED = 1_000
_MOST_NAMED, _MOST_REASONS = 8, 20
_Z = NormalDist().inv_cdf(0.975)
_HOW_TO_COUNT_DIVIDENDS = "To count them, score --again with a fund that tracks it as --benchmark."
_OCCASION = ("company", "last_session")
"""Decisions on one stock that saw the same last close, as a Friday's and a Sunday's do, share an occasion."""


def track_record(view: AsOf, waiting: Sequence[Waiting] = ()) -> TrackRecord:
    """Return the tallies of the outcomes known to the view, the newest decisions, and those still `waiting`.

    Outdated outcomes are tallied only while there are no others, so that no tally mixes the two methods.
    """
    rows = view.rows(OUTCOMES).with_columns(
        pl.col("late_sessions").fill_null(0),
        pl.col("last_session").fill_null(pl.col("decided")),
        excess=pl.col("return_pct") - pl.col("benchmark_pct"),
        outdated=OUTDATED,
    )
    tallied = (rows if rows["outdated"].all() else rows.remove("outdated")).sort("made_at", "run_id")
    firsts = tallied.unique([*_OCCASION, "model", "horizon"], keep="first", maintain_order=True)
    newest = rows.top_k(_LISTED, by=["decided", "run_id"]).sort("decided", "run_id", descending=True)
    on_method, on_indices = list(_method_notes(rows, tallied, firsts)), list(_index_notes(view, tallied))
    return TrackRecord(
        live=list(_tallies(firsts.filter("live"))),
        hindsight=list(_tallies(firsts.remove("live"))),
        decisions=[
            Scored(
                ticker=row["symbol"],
                as_of=row["decided"],
                rule_action=None if row["rule"] is None else action_of(row["rule"]),
                **row,
            )
            for row in newest.iter_rows(named=True)
        ],
        pending=len(waiting),
        waiting=sorted(waiting, key=lambda one: (one.as_of, one.run_id), reverse=True)[:_LISTED],
        notes=[
            *_waiting_notes(waiting),
            *on_method,
            *(f"{note} {_HOW_TO_COUNT_DIVIDENDS}" for note in on_indices),
        ],
        caveats=store_phrases([*on_method, *on_indices]),
    )


def wilson(hits: int, tries: int) -> tuple[float, float]:
    """Return Wilson's 95% interval for a hit rate, which stays honest with few tries."""
    middle = (hits + _Z**2 / 2) / (tries + _Z**2)
    half = _Z * math.sqrt(hits * (tries - hits) / tries + _Z**2 / 4) / (tries + _Z**2)
    return max(middle - half, 0), min(middle + half, 1)


def _tallies(rows: pl.DataFrame) -> Iterator[Tally]:
    groups: list[tuple[Literal["all", "rating", "analyst", "model"], str, pl.DataFrame, str]]
    desk = rows.remove(model=RULES)
    groups = [("all", "desk", desk, "rating")]
    groups += [("rating", CALLS[r + 2], desk.filter(rating=r), "rating") for r in range(2, -3, -1)]
    groups += [("analyst", name, desk.drop_nulls(name), name) for name in ANALYSTS]
    groups += [("model", name, rows.filter(model=name), "rating") for name in sorted(rows["model"].unique())]
    for by, name, members, column in groups:
        group = _once_each(members, column)
        if len(group):
            sided, hits, excess = _hits(group, column)
            rule_sided, rule_hits, rule_excess = _hits(_once_each(group, "rule"), "rule")
            low, high = wilson(hits, sided) if sided else (None, None)
            yield Tally(
                by=by,
                name=name,
                decisions=len(group),
                sided=sided,
                hit_rate=hits / sided if sided else None,
                low=low,
                high=high,
                excess_pct=excess,
                rule_sided=rule_sided,
                rule_hit_rate=rule_hits / rule_sided if rule_sided else None,
                rule_excess_pct=rule_excess,
            )


def _once_each(rows: pl.DataFrame, column: str) -> pl.DataFrame:
    """Keep the first of the decisions that took the same side on one occasion, whatever their model or horizon."""
    return rows.filter(pl.struct(*_OCCASION, pl.col(column).sign()).is_first_distinct())


def _waiting_notes(waiting: Sequence[Waiting]) -> Iterator[str]:
    """Yield a line for each reason to wait, with the decisions that share it. Those that can be mended come first."""
    by_reason = defaultdict(list)
    for one in sorted(waiting, key=lambda one: (one.waits_for == "horizon", one.until, one.ticker)):
        by_reason[one.waits_for, one.reason].append(f"{one.ticker} of {one.as_of}")
    for (awaited, reason), decisions in list(by_reason.items())[:_MOST_REASONS]:
        what = {"horizon": "the horizon", "prices": "the stock's prices", "benchmark": "the benchmark"}[
            awaited
        ]
        yield f"Waiting for {what}: {_first_few(decisions)}. {reason}"
    if rest := sum(map(len, list(by_reason.values())[_MOST_REASONS:])):
        yield f"Also waiting: {rest:,} more, which --json lists under `waiting`."


def _method_notes(rows: pl.DataFrame, tallied: pl.DataFrame, firsts: pl.DataFrame) -> Iterator[Phrase]:
    """Yield what a reader of the tallies has to know of how they were made."""
    if outdated := int(rows["outdated"].sum()):
        if outdated == len(rows):
            where = Phrase("The tallies are of these")
        else:
            where = Phrase("They are left out of the tallies")
        yield Phrase(
            "Scored by an earlier release, without dividends: {count:,}. {where}, "
            "until a scoring has the runs and the prices to score them again.",
            count=outdated,
            where=where,
        )
    late = (
        tallied.filter(pl.col("late_sessions") > 0)
        .select("symbol", "decided", "start")
        .unique(maintain_order=True)
    )
    if len(late):
        named = [
            Phrase("{ticker} of {day} (from {start})", ticker=symbol, day=decided, start=start)
            for symbol, decided, start in late.iter_rows()
        ]
        yield Phrase(
            "Scored from a late first close, since the stock had none sooner: {decisions}.",
            decisions=_first_few(named),
        )
    apart = firsts.group_by("live", pl.col("model") == RULES)
    if repeats := len(tallied) - sum(len(_once_each(group, "rating")) for _, group in apart):
        yield Phrase(
            "Repeats of an earlier decision on the same stock and close, which add no hit or miss: {count:,}.",
            count=repeats,
        )


def _index_notes(view: AsOf, tallied: pl.DataFrame) -> Iterator[Phrase]:
    for name in sorted(tallied["benchmark"].unique()):
        if (benchmark := view.find(name)) and benchmark.kind == "index":
            yield Phrase(
                "{name} is an index. Unless it is a total-return one, it lacks the dividends that the stocks' "
                "returns count.",
                name=name,
            )


def _first_few(names: Sequence[str]) -> Phrase:
    shown = Phrase.joined(", ", names[:_MOST_NAMED])
    if len(names) <= _MOST_NAMED:
        return shown
    return Phrase("{names} and {count:,} more", names=shown, count=len(names) - _MOST_NAMED)


def _hits(rows: pl.DataFrame, column: str) -> tuple[int, int, float | None]:
    """Return how many took a side, how many of those were right, and their mean excess return."""
    gains = (rows[column].sign() * rows["excess"]).filter((rows[column] != 0).fill_null(False)).to_numpy()
    return len(gains), int((gains > 0).sum()), float(gains.mean()) if len(gains) else None
