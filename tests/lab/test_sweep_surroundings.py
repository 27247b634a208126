"""The best point is compared with those one step from it."""

import pytest

from citedesk.lab.sweep.surroundings import surroundings
from citedesk.records.sweep import SweepRow


def around(sharpes, copies=()):
    """Return the surroundings of the best, among values of `min_hold` from 1 up."""
    ranked = sorted(enumerate(sharpes, start=1), key=lambda pair: -pair[1])
    rows = [
        SweepRow.model_construct(
            point=place,
            settings={"min_hold": hold},
            alpha_sharpe=sharpe,
            same_as=1 if hold in copies else None,
        )
        for place, (hold, sharpe) in enumerate(ranked, start=1)
    ]
    return surroundings(rows, {"min_hold": list(range(1, len(sharpes) + 1))})


@pytest.mark.parametrize(
    ("sharpes", "shape"),
    [
        ([-3, 0.9, 1, 0.8, -3], "plateau"),
        ([0.99, 0.1, 1, 0.2, 0.99], "spike"),
        ([0.6, 1, 0.6], "slope"),
        ([-0.2, -0.1, -0.2], None),
        ([1], None),
    ],
)
def test_only_the_next_values_decide_the_shape(sharpes, shape):
    assert around(sharpes).shape == shape


def test_copies_of_the_best_make_no_plateau():
    assert around([0.4, 1, 1], copies=[3]).mean_alpha_sharpe == 0.4


def test_the_edge_of_the_grid_is_named():
    assert (around([1, 2, 3]).at_edge, around([1, 3, 2]).at_edge) == (["min_hold"], [])
