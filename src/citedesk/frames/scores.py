"""This module makes the history of the scores, of what they are made from, and of the rule's answer."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from citedesk.frames.loading import Loader, cells
from citedesk.market.calendar import Indices
from citedesk.records.evidence import ANALYSTS
from citedesk.signals.rule import apply_rule
from citedesk.signals.scores import score
from citedesk.signals.timeline import Timeline

_RANKED = ("book_to_price", "sue", "momentum", "last_week", "tone_sum", "lean_mean")
_INPUTS = (*_RANKED, "days_since_report", "story_count")
SCORE_COLUMNS = (
    *(f"score_{analyst}" for analyst in ANALYSTS),
    *("verdict", "disagreement", "action", "seated", "basis"),
    *_INPUTS,
    *(f"z_{name}" for name in _RANKED),
)
_ACTIONS = pl.Series(["sell", "hold", "buy"])
_BASES = pl.Series(["universe", "own_history"])


def score_table(loader: Loader, companies: Sequence[str], sessions: Indices) -> pl.DataFrame:
    """Return a row for each session and stock that is not stale.

    As in the evidence, a stock outside the universe is ranked among it without moving the others.
    """
    tables = [_scored(loader, loader.members, sessions)] if loader.members else []
    for outsider in sorted(set(companies) - set(loader.members)):
        ranked = sorted([*loader.members, outsider])
        tables.append(_scored(loader, ranked, sessions).filter(company=outsider))
    return pl.concat(tables)


def _scored(loader: Loader, ranked: Sequence[str], sessions: Indices) -> pl.DataFrame:
    calendar, options = loader.calendar, loader.options
    scores = score(loader.view, ranked, calendar, Timeline.at(calendar, calendar.closes[sessions]), options)
    rule, live = apply_rule(scores.values, scores.seated, options), scores.inputs.live
    row = np.nonzero(live)[0]
    seated = scores.seated[row]
    numbers = {
        f"score_{analyst}": np.where(seated[:, place], scores.values[..., place][live], np.nan)
        for place, analyst in enumerate(ANALYSTS)
    }
    numbers |= {name: getattr(scores.inputs, name)[live] for name in _INPUTS}
    numbers |= {f"z_{name}": scores.parts[name][live] for name in _RANKED}
    table = cells(calendar, sessions, ranked, live).with_columns(
        *(pl.Series(name, values, nan_to_null=True) for name, values in numbers.items()),
        verdict=rule.verdict[live],
        disagreement=rule.disagreement[live],
        action=_ACTIONS.gather(rule.sides[live] + 1),
        seated=seated.sum(axis=1, dtype=np.int64),
        basis=_BASES.gather(scores.own_history[row].astype(np.int8)),
    )
    return table.with_columns(pl.when(pl.col("seated") > 0).then(pl.col("verdict", "disagreement", "action")))
