import pytest

from tests.support.markets import prices


@pytest.mark.parametrize(
    ("again", "expected"),
    [
        ([99.4] * 30, "this file seems adjusted for dividends"),
        ([100.6] * 30, "the earlier file seems adjusted for dividends"),
        ([99.4, 100.6] * 15, None),
        ([99.4] * 3 + [100] * 27, None),
    ],
)
def test_closes_that_shift_to_one_side_are_taken_for_an_adjustment(empty, again, expected):
    empty.import_data(prices("ACME", [100] * 30))
    notes = " ".join(empty.import_data(prices("ACME", again)).notes)
    assert expected in notes if expected else "adjusted for dividends" not in notes
