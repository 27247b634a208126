"""This module makes the charts of the signals' studies. A whisker is two standard errors each way."""

from statistics import fmean, median_low
from typing import NamedTuple

from citedesk.i18n import Phrase
from citedesk.present.backtest.charts import HALF_WIDTH, signal_style
from citedesk.present.cells import cell
from citedesk.present.charts import Bar, Chart
from citedesk.present.labels import term
from citedesk.records.signal_study import SignalStudy

_HEIGHT = 160
_OUT_OF_SCALE = 5
"""A signal this many times the usual size, as a leak is, has its own scale, so as not to flatten the others."""


class StudyCharts(NamedTuple):
    """These are one signal's charts. They share their scales with the other signals' charts."""

    name: str
    decay: Chart | None
    quintiles: Chart | None


def study_charts(studies: dict[str, SignalStudy]) -> list[StudyCharts]:
    """Return the charts of each signal that has something to show."""
    styles = {name: signal_style(place).removesuffix(" dashed") for place, name in enumerate(studies)}
    decay = {name: _decay_bars(study, styles[name]) for name, study in studies.items()}
    quintiles = {name: _quintile_bars(study, styles[name]) for name, study in studies.items()}
    charts = []
    for name, study in studies.items():
        if decay[name] or quintiles[name]:
            horizons = [str(horizon) for horizon in study.decay]
            fifths = [f"Q{place}" for place in range(1, len(study.quintiles_pct) + 1)]
            by_horizon = _on_one_scale(Phrase("IC by horizon"), name, decay, horizons)
            by_quintile = _on_one_scale(Phrase("Quintiles against their mean"), name, quintiles, fifths, "%")
            charts.append(StudyCharts(term(name), by_horizon, by_quintile))
    return charts


def _decay_bars(study: SignalStudy, style: str) -> list[Bar]:
    bars = []
    for place, (horizon, ic) in enumerate(study.decay.items()):
        if ic is not None:
            margin = 2 * (study.decay_se.get(horizon) or 0)
            bars.append(Bar(place, ic, cell(ic, ".3f"), style, (ic - margin, ic + margin)))
    return bars


def _quintile_bars(study: SignalStudy, style: str) -> list[Bar]:
    """The fifths share the market's return, which would hide their differences, so their mean is taken off."""
    earned = [value for value in study.quintiles_pct if value is not None]
    beyond = [value - fmean(earned) for value in earned]
    return [Bar(place, value, cell(value, "+.1f"), style) for place, value in enumerate(beyond)]


def _on_one_scale(
    title: str, name: str, bars: dict[str, list[Bar]], labels: list[str], suffix: str = ""
) -> Chart | None:
    if not bars[name]:
        return None
    ends = {key: [y for bar in own for y in bar.whisker or (bar.y,)] for key, own in bars.items() if own}
    reach = {key: max(map(abs, own)) for key, own in ends.items()}
    usual = [key for key in ends if reach[key] <= _OUT_OF_SCALE * median_low(reach.values())]
    heights = [y for key in usual for y in ends[key]]
    if name not in usual:
        title = Phrase("{title} (own scale)", title=title)
    shown: dict[float, str] = {bar.x: labels[int(bar.x)] for bar in bars[name]}
    return Chart(
        title, [], shown, y_suffix=suffix, width=HALF_WIDTH, height=_HEIGHT, bars=bars[name], y_covers=heights
    )
