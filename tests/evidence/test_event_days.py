from datetime import date

import polars as pl
import pytest

from citedesk import Workspace
from citedesk.signals.stated_moves import StatedMove, stated_move
from tests.support.markets import load, prices, sessions

END = "2024-06-14"
FRIDAY, MONDAY = date(2024, 6, 7), date(2024, 6, 10)
SATURDAY, FRIDAY_EVENING = "2024-06-08T15:00:00Z", "2024-06-07T22:00:00Z"
STORIES = {
    "JUMP": [(SATURDAY, "JUMP jumps 5.9% on merger progress")],
    "POST": [(SATURDAY, "POST reports record quarterly earnings")],
    "LATE": [(FRIDAY_EVENING, "LATE reports record quarterly earnings")],
    "SUED": [(SATURDAY, "SUED is sued by its dealers")],
    "NAME": [("2024-06-10T14:00:00Z", "NAME faces a probe over Friday's explosion")],
    "EXTD": [(FRIDAY_EVENING, "EXTD stock jumps 6% in after-hours trading on a merger")],
    "TELL": [
        ("2024-06-10T14:00:00Z", "TELL tumbles 12% as DOJ opens billing probe"),
        ("2024-06-10T15:00:00Z", "DOJ opens billing probe of TELL"),
    ],
    "BOSS": [
        ("2024-05-01T14:00:00Z", "BOSS names Ann Lee as new CEO"),
        ("2024-06-07T14:00:00Z", "BOSS taps Wisk CEO to head product development"),
    ],
    "DUTY": [
        ("2024-06-05T14:00:00Z", "DUTY warns of tariff costs"),
        ("2024-06-05T15:00:00Z", "DUTY is hit by tariffs"),
        (FRIDAY_EVENING, "DUTY soars 6% as tariffs are paused"),
    ],
}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """Every stock gains 6% on Friday, in heavy trading, and loses 2% on Monday."""
    days = sessions("2024-01-02", END)
    closes = [100 if day < FRIDAY else 106 if day == FRIDAY else 103.88 for day in days]
    volume = pl.Series([900 if day == FRIDAY else 100 for day in days])
    news = [(ticker, *story) for ticker, stories in STORIES.items() for story in stories]
    tables = {
        "prices": pl.concat(prices(ticker, closes, END).with_columns(volume=volume) for ticker in STORIES),
        "news": pl.DataFrame(news, ["ticker", "published_at", "headline"], orient="row"),
    }
    workspace = Workspace(tmp_path_factory.mktemp("event_days"))
    load(workspace, tables)
    return workspace


@pytest.mark.parametrize(
    ("ticker", "session"),
    [
        ("JUMP", FRIDAY),
        ("POST", FRIDAY),
        ("NAME", FRIDAY),
        ("LATE", MONDAY),
        ("SUED", MONDAY),
        ("EXTD", MONDAY),
    ],
)
def test_a_recap_goes_to_the_session_that_it_describes_and_fresh_news_to_the_next(workspace, ticker, session):
    assert [event.session for event in workspace.evidence(ticker, END).events] == [session]


def test_mondays_trading_does_not_date_results_for_a_reader_on_sunday(workspace):
    assert [event.session for event in workspace.evidence("POST", "2024-06-09T12:00:00Z").events] == [None]


def test_a_telling_that_states_another_move_gives_way(workspace):
    assert [event.headline for event in workspace.evidence("TELL", END).events] == [
        "DOJ opens billing probe of TELL"
    ]


def test_a_lesser_appointment_is_no_event_even_on_a_large_move(workspace):
    assert [event.headline for event in workspace.evidence("BOSS", END).events] == [
        "BOSS names Ann Lee as new CEO"
    ]


def test_a_large_move_gets_its_story_from_an_event_of_another_day(workspace):
    newest = workspace.evidence("DUTY", END).events[0]
    assert (newest.headline, newest.session) == ("DUTY soars 6% as tariffs are paused", FRIDAY)


@pytest.mark.parametrize(
    ("headline", "expected"),
    [
        ("Acme (ACME) Jumps 5.9% on Merger Progress", StatedMove(1, 5.9)),
        ("Acme stock plunges over 8%", StatedMove(-1, 8, at_least=True)),
        ("Acme shares slump on tariffs", StatedMove(-1, None)),
        ("Acme cae un 3,5% tras sus resultados", StatedMove(-1, 3.5)),
        ("Acme revenue jumps 12% on demand", None),
        ("Acme drops its plan to merge", None),
        ("Acme gains FDA approval", None),
    ],
)
def test_only_a_move_of_the_stock_is_read_from_a_headline(headline, expected):
    assert stated_move(headline) == expected


def test_earlier_years_are_kept_as_their_last_closes_and_the_largest_fall(empty):
    days = sessions("2022-06-01", END)
    closes = [{date(2023, 3, 1): 120, date(2023, 3, 2): 90}.get(day, 100) for day in days]
    load(empty, {"prices": prices("ACME", closes, END)})
    kept = empty.evidence("ACME", END).past_closes
    assert list(map(str, kept)) == ["2022-06-01", "2022-12-30", "2023-03-01", "2023-03-02", "2023-12-29", END]
