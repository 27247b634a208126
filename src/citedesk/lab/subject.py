"""This module judges the subject of an experiment, and lists the trials that it makes."""

from collections.abc import Sequence
from datetime import date

from citedesk.i18n import Phrase
from citedesk.lab.backtest import CUSTOM, FITTED, Experiment
from citedesk.lab.judging import Judgement, judge_track, trial_of_track
from citedesk.lab.leaks import OwnInputs
from citedesk.market.prices import Floats
from citedesk.records.lab import Trial


def trial_of(experiment: Experiment) -> Trial:
    """Return what the journal keeps of this backtest's subject, so that later ones on the same data count it."""
    fit, subject = experiment.fit, experiment.subject
    return trial_of_track(
        experiment.track_of(subject),
        experiment.panel,
        experiment.options,
        subject=subject,
        first_traded=first_judged(experiment),
        settings_tried=fit.settings_tried if fit else 1,
        inputs=_inputs_of(experiment, subject),
    )


def side_trials(experiment: Experiment) -> list[Trial]:
    """Return a trial for each of the user's signals other than the subject, since each is another look."""
    panel, options = experiment.panel, experiment.options
    return [
        trial_of_track(
            experiment.track_of(name), panel, options, subject=name, inputs=_inputs_of(experiment, name)
        )
        for name in experiment.own_signals
        if name != experiment.subject
    ]


def judge(
    experiment: Experiment,
    others: Sequence[Trial] = (),
    rivals: Floats | None = None,
    *,
    who: Phrase | None = None,
) -> Judgement:
    """Judge the experiment's subject alone, without running the desk. The arguments are those of `judge_track`."""
    fit, subject = experiment.fit, experiment.subject
    return judge_track(
        experiment.track_of(subject),
        experiment.panel,
        experiment.options,
        [*others, *side_trials(experiment)],
        subject=subject,
        first_traded=first_judged(experiment),
        settings_tried=fit.settings_tried if fit else 1,
        inputs=_inputs_of(experiment, subject),
        rivals=rivals,
        who=who,
    )


def first_judged(experiment: Experiment) -> date | None:
    return experiment.fit.first_traded if experiment.fit else None


def _inputs_of(experiment: Experiment, name: str) -> OwnInputs:
    """Return the user's own signals or weights that a strategy rests on."""
    if name == FITTED:
        return OwnInputs(experiment.own_signals)
    if name in experiment.own_signals:
        return OwnInputs({name: experiment.own_signals[name]})
    return OwnInputs(weights=experiment.weights if name == CUSTOM else None)
