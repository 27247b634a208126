"""Frames import as the files that they could be saved as."""

from datetime import date

import pandas as pd
import polars as pl
import pytest

from citedesk import CitedeskError
from tests.ingest.helpers import bars, taken

DAYS = ["2024-06-03", "2024-06-04"]
DATES = pd.to_datetime(DAYS)
LONG = {"date": [date(2024, 6, 3), date(2024, 6, 4)], "ticker": ["OAK", "OAK"], "close": [10.5, 11.0]}
OAK = [("OAK", DAYS[0], 10.5), ("OAK", DAYS[1], 11.0)]


@pytest.mark.parametrize(
    "frame",
    [
        pl.DataFrame(LONG),
        pl.LazyFrame(LONG),
        pd.DataFrame(LONG),
        pd.DataFrame(LONG).convert_dtypes(),
        pd.DataFrame(LONG).set_index(["ticker", "date"]),
        pd.DataFrame({"OAK": LONG["close"]}, index=DATES),
        pd.Series(LONG["close"], index=DATES, name="OAK"),
    ],
)
def test_a_frame_of_closes(empty, frame):
    assert bars(empty.import_data(frame).files[0]) == OAK
    assert empty.evidence("OAK", DAYS[1]).facts["close"].value == 11


def test_an_index_of_midnights_in_a_zone_keeps_its_dates(empty):
    frame = pd.DataFrame({"Close": LONG["close"]}, index=DATES.tz_localize("Asia/Tokyo"))
    with pytest.raises(CitedeskError, match="--ticker"):
        empty.import_data(frame)
    assert [day for _, day, _ in bars(empty.import_data(frame, ticker="7777.T").files[0])] == DAYS


@pytest.mark.parametrize("reset", [False, True])
@pytest.mark.parametrize("by_ticker", [False, True])
def test_yfinances_two_levels_of_columns(empty, by_ticker, reset):
    columns = pd.MultiIndex.from_product([["Close", "Volume"], ["OAK", "LOW"]], names=["Price", "Ticker"])
    frame = pd.DataFrame([[10.5, None, 5, None], [11, 20, 5, 6]], DATES.rename("Date"), columns)
    frame = frame.swaplevel(axis=1) if by_ticker else frame
    report = empty.import_data(frame.reset_index() if reset else frame).files[0]
    assert bars(report) == [*OAK, ("LOW", DAYS[1], 20)]
    assert taken(report)["price basis"] == "adjusted"


def test_a_bad_frame_beside_a_file_imports_nothing(empty, tmp_path):
    pl.DataFrame(LONG).write_csv(tmp_path / "bars.csv")
    with pytest.raises(CitedeskError, match="data frame 2"):
        empty.import_data(tmp_path / "bars.csv", pd.DataFrame({"colour": ["red"]}))
    with pytest.raises(CitedeskError, match="A dict cannot be imported"):
        empty.import_data(LONG)
    assert not empty.coverage().tables
