"""This module computes the four analysts' scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from citedesk.market.asof import AsOf
from citedesk.market.calendar import Calendar, Times, stamp
from citedesk.market.joint_calendar import JointCalendar, by_exchange
from citedesk.market.prices import MAX_AGE, Floats, Mask, PriceGrid, price_grid
from citedesk.market.schema import FEATURES, NEWS, POSTS, PRICES, STATEMENTS, Table
from citedesk.records.evidence import ANALYSTS
from citedesk.settings.signals import SignalOptions
from citedesk.signals.inputs import SignalInputs, gather_inputs
from citedesk.signals.ranks import across_stocks, against_own_past
from citedesk.signals.timeline import Timeline

FEWEST_PEERS = 10
"""With fewer stocks than this, each is ranked against its own past."""
FEWEST_WEEKS = 26
_OWN_PAST = np.timedelta64(3 * 365, "D")
_SURPRISE_FADES_IN_DAYS = 45
_RANKED = ("book_to_price", "sue", "momentum", "last_week", "tone_sum", "lean_mean")


@dataclass(frozen=True, eq=False)
class Scores:
    """This holds the scores and what they were made from. An axis of four entries follows `ANALYSTS`."""

    timeline: Timeline
    grid: PriceGrid
    inputs: SignalInputs
    parts: dict[str, Floats]
    """These are each input's normal scores, as dates × companies, with NaN where it has none."""
    values: Floats
    """The scores are dates × companies × 4. A stock with no data scores 0."""
    has_data: Mask
    """This says which scores rest on any data, as dates × companies × 4."""
    seated: Mask
    """This says which analysts take part, as dates × 4. One does if the universe had any data of its kind."""
    own_history: Mask
    """This says, for each date, whether stocks were ranked against their own past for lack of peers."""

    def leave_out(self, cells: Mask) -> None:
        """Treat the stocks as not trading on these dates."""
        self.inputs.live[cells] = self.has_data[cells] = False
        self.values[cells] = 0
        for part in self.parts.values():
            part[cells] = np.nan


def score(
    view: AsOf,
    companies: Sequence[str],
    calendar: Calendar,
    timeline: Timeline,
    options: SignalOptions,
    fields: Sequence[str] = (),
    *,
    converting: bool = False,
) -> Scores:
    """Score the companies at each cutoff. `fields` are further columns of the bars to put in the grid.

    With `converting`, statements in another currency than the price's are converted at the rates then known.
    """
    grid = _grid(view, companies, calendar, timeline.cutoffs, fields)
    inputs = _inputs(view, grid, timeline, options, converting)
    parts = {name: across_stocks(getattr(inputs, name)) for name in _RANKED}
    few = inputs.live.sum(axis=1) < FEWEST_PEERS
    if few.any():
        own = _own_past(view, companies, calendar, timeline.cutoffs[few], options, converting)
        for row in np.flatnonzero(few):
            for name, part in parts.items():
                part[row] = own(name, getattr(inputs, name)[row], timeline.cutoffs[row])
        # With too little past to rank in, the week speaks for itself.
        for name, mean in (
            ("tone_sum", inputs.tone_sum / inputs.story_count),
            ("lean_mean", inputs.lean_mean),
        ):
            parts[name] = np.where(few[:, None] & np.isnan(parts[name]), 2 * mean.round(9), parts[name])
    # A sum over part of a week cannot be ranked among whole weeks, so that week too speaks for itself.
    is_capped = ~np.isnan(inputs.capped_tone)
    parts["tone_sum"] = np.where(is_capped, 2 * inputs.capped_tone.round(9), parts["tone_sum"])

    fading = np.exp(-inputs.days_since_report / _SURPRISE_FADES_IN_DAYS)
    terms = [
        (parts["book_to_price"], parts["sue"] * fading),
        (parts["momentum"], -parts["last_week"]),
        (parts["tone_sum"],),
        (parts["lean_mean"],),
    ]
    values = np.stack([np.nansum(term, axis=0) for term in terms], axis=-1)
    has_data = np.stack([~np.isnan(term).all(axis=0) for term in terms], axis=-1)
    seated = _seated(view, companies, timeline) & np.isin(ANALYSTS, options.analysts)
    return Scores(timeline, grid, inputs, parts, values, has_data, seated, few)


def _grid(
    view: AsOf, companies: Sequence[str], calendar: Calendar, cutoffs: Times, fields: Sequence[str] = ()
) -> PriceGrid:
    first = int(calendar.last_closed(cutoffs[:1])[0]) - calendar.year - MAX_AGE
    return price_grid(view, companies, calendar, first, fields)


def _inputs(
    view: AsOf, grid: PriceGrid, timeline: Timeline, options: SignalOptions, converting: bool
) -> SignalInputs:
    """Gather each exchange's inputs on its own sessions, so that another's holidays change none of them."""
    if not isinstance(grid.calendar, JointCalendar):
        return gather_inputs(view, grid, timeline, options, converting=converting)
    parts, places = [], []
    for calendar, companies, columns in by_exchange(view, grid.companies, grid.calendar):
        own_grid = _grid(view, companies, calendar, timeline.cutoffs)
        parts.append(vars(gather_inputs(view, own_grid, timeline, options, converting=converting)))
        places.append(columns)
    order = np.argsort(np.concatenate(places))
    joined = {name: np.hstack([part[name] for part in parts]).take(order, axis=1) for name in parts[0]}
    return SignalInputs(**joined)


def _own_past(
    view: AsOf,
    companies: Sequence[str],
    calendar: Calendar,
    cutoffs: Times,
    options: SignalOptions,
    converting: bool,
) -> Callable[[str, Floats, np.datetime64], Floats]:
    """Return a function that ranks an input's values at a cutoff among the weekly ones of the three years
    before.
    """
    weeks = calendar.closes[calendar.week_ends]
    weeks = weeks[(weeks > cutoffs[0] - _OWN_PAST) & (weeks < cutoffs[-1])]
    grid = _grid(view, companies, calendar, weeks)
    past = _inputs(view, grid, Timeline.at(calendar, weeks), options, converting)

    def rank(name: str, now: Floats, cutoff: np.datetime64) -> Floats:
        within = (weeks > cutoff - _OWN_PAST) & (weeks < cutoff)
        return against_own_past(now, getattr(past, name)[within], FEWEST_WEEKS)

    return rank


def _seated(view: AsOf, companies: Sequence[str], timeline: Timeline) -> Mask:
    listed = view.first_known(PRICES)

    def had(moments: Times, *tables: Table) -> Mask:
        firsts = [view.first_known(table) for table in tables]
        known = [max(first[key], listed[key]) for first in firsts for key in companies if key in first]
        return moments >= stamp(min(known)) if known else np.zeros(len(moments), dtype=bool)

    now = timeline.cutoffs
    # Prices say nothing until there is a week of them.
    columns = (
        had(now, STATEMENTS, FEATURES),
        had(timeline.starts, PRICES) | had(now, FEATURES),
        had(now, NEWS),
        had(now, POSTS),
    )
    return np.stack(columns, axis=-1)
