"""Vendors' statement files are read with no flags, and an import says what it took for their units."""

import json

import pytest

from citedesk import CitedeskError
from citedesk.ingest.formats import read_file
from citedesk.ingest.options import ImportOptions
from citedesk.ingest.staging import Staging
from citedesk.ingest.vendors.context import ImportContext
from citedesk.records.imports import DUPLICATE
from tests.evidence.filers import fact


class Read:
    """This is one file's rows and report, before they are stored."""

    def __init__(self, path, **options):
        staging, settled = Staging(), ImportOptions(**options)
        table = read_file(path, settled.columns, ImportContext(settled.ticker))[0]
        staging.add(table, path.name, settled)
        self.rows, self.report = staging.batches["statements"][0], staging.reports[0]
        self.assumed = {taken.what: taken.value for taken in self.report.assumptions}

    def values(self, metric):
        rows = self.rows.filter(metric=metric).iter_rows(named=True)
        return {f"{row['period_start']}/{row['period_end']}": row["value"] for row in rows}

    def count(self, words):
        return sum(flaw.count for flaw in self.report.flaws if words in flaw.cause)


@pytest.fixture
def read(tmp_path):
    def run(content, name="data.csv", **options):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return Read(tmp_path / name, **options)

    return run


Q1, Q2, YEAR = "2024-01-01/2024-03-31", "2024-04-01/2024-06-30", "2023-01-01/2023-12-31"
YEAR_TO_DATE = {Q1: 70e6, "2024-01-01/2024-06-30": 150e6, "2024-01-01/2024-12-31": 330e6}
FUNDQ = """gvkey,datadate,fqtr,indfmt,tic,curcdq,rdq,saleq,niq,epsfxq,cshfdq,oancfy,atq
007,20240630,2,INDL,BOLT,CAD,20240801,760.5,64,1.6,40,150,3100
007,20240630,2,FS,BOLT,CAD,20240801,1,1,1,1,1,1
007,20240331,1,INDL,BOLT,CAD,20240502,720.25,60,1.5,40,70,3000
007,20241231,4,INDL,BOLT,CAD,20250210,800,68,1.7,40,330,3200
"""


def test_compustats_quarters_are_in_millions_with_cash_flow_for_the_year_to_date(read):
    found = read(FUNDQ)
    assert found.values("revenue")[Q2] == 760_500_000
    assert found.values("eps_diluted")[Q2] == 1.6
    assert found.values("shares_diluted")[Q2] == 40e6
    assert found.values("operating_cash_flow") == YEAR_TO_DATE
    assert found.count("runs from the start of the year") == 3
    assert str(found.rows["day"][0]) == "2024-08-01"
    assert found.assumed == {"currency": "CAD", "scale": "millions"}


def test_compustats_years(read):
    found = read("TIC,DATADATE,CURCD,REVT,NI,OANCF,SEQ\nBOLT,2023-12-31,USD,2900,240,310,1500\n")
    assert found.values("revenue") == {YEAR: 2.9e9}
    assert found.values("operating_cash_flow") == {YEAR: 3.1e8}


def test_companies_with_ids_and_no_tickers_are_not_merged(read):
    with pytest.raises(CitedeskError, match="several companies"):
        read("gvkey,datadate,sale\n1,2023-12-31,5\n2,2023-12-31,6\n", "FUNDA.csv")


SIMFIN = """Ticker;SimFinId;Currency;Fiscal Period;Report Date;Publish Date;Restated Date;Shares (Basic);\
Shares (Diluted);Revenue
BOLT;7;USD;Q1;2024-03-31;2024-05-02;2025-05-01;39000000;40000000;720000000
BOLT;7;USD;Q2;2024-06-30;2024-08-01;2024-08-01;39000000;40000000;760000000
"""


def test_simfins_figures_are_known_from_their_restatement(read):
    found = read(SIMFIN)
    assert found.values("shares_diluted") == {Q1: 40e6, Q2: 40e6}
    assert found.rows.filter(metric="revenue")["day"].cast(str).to_list() == ["2025-05-01", "2024-08-01"]
    assert found.assumed["known from"] == "Restated Date"
    assert str(read(SIMFIN, columns={"filed": "Publish Date"}).rows["day"][0]) == "2024-05-02"


def test_simfins_trailing_years_are_not_quarters(read):
    assert read(SIMFIN, "us-income-ttm.csv").values("revenue")["2023-07-01/2024-06-30"] == 760e6


TIINGO = [("2023-12-31", 0, 2.9e9), ("2023-12-31", 4, 7e8), ("2024-03-31", 1, 7.2e8)]


def tiingo_reply(periods):
    return [
        {
            "date": day,
            "year": int(day[:4]),
            "quarter": quarter,
            "statementData": {
                "incomeStatement": [
                    {"dataCode": code, "value": value}
                    for code, value in (("revenue", revenue), ("eps", 1.6), ("epsDil", 1.5))
                ]
            },
        }
        for day, quarter, revenue in periods
    ]


def test_tiingos_years_and_quarters_stay_apart_in_either_form(read):
    lines = [f"{day},{day[:4]},{quarter},incomeStatement,revenue,{value}" for day, quarter, value in TIINGO]
    long = read("date,year,quarter,statementType,dataCode,value\n" + "\n".join(lines), ticker="BOLT")
    nested = read(tiingo_reply(TIINGO), "BOLT.json")
    assert long.values("revenue") == {YEAR: 2.9e9, "2023-10-01/2023-12-31": 7e8, Q1: 7.2e8}
    assert nested.values("revenue") == long.values("revenue")
    assert nested.values("eps_diluted")[Q1] == 1.5


def test_tiingos_release_dates_are_not_taken_for_period_ends(read):
    with pytest.raises(CitedeskError, match="asReported=false"):
        read(tiingo_reply([("2024-02-06", 4, 7e8), ("2024-05-02", 1, 7.2e8)]), "BOLT.json")


def test_yfinances_frame_with_a_missing_stretch_is_still_quarterly(read):
    frame = ",2024-06-30,2024-03-31,2023-03-31\nOperating Revenue,750,710,600\nTotal Revenue,760,720,610\n"
    found = read(frame, "BOLT.csv")
    assert found.report.layout == "yfinance's statements"
    assert found.values("revenue") == {Q2: 760, Q1: 720, "2023-01-01/2023-03-31": 610}


@pytest.mark.parametrize(
    "frame",
    [
        {"1703980800000": {"Total Revenue": 2900}, "1672444800000": {"Total Revenue": 2500}},
        {"TotalRevenue": {"2023-12-31T00:00:00.000": 2900, "2022-12-31T00:00:00.000": 2500}},
        {"BOLT": {"financials": {"2023-12-31 00:00:00": {"Total Revenue": 2900, "EBIT": float("nan")}}}},
    ],
)
def test_yfinances_json_in_each_of_its_shapes(read, frame):
    assert read(frame, "BOLT.json").values("revenue")[YEAR] == 2900


def test_yfinances_annual_and_quarterly_frames_in_one_file(read):
    saved = {
        "info": {"symbol": "BOLT", "currency": "USD", "financialCurrency": "EUR"},
        "income_stmt": {"2023-12-31": {"Total Revenue": 2900}},
        "quarterly_income_stmt": {"2023-12-31": {"Total Revenue": 700}},
    }
    found = read(saved, "saved.json")
    assert found.values("revenue") == {YEAR: 2900, "2023-10-01/2023-12-31": 700}
    assert found.assumed["currency"] == "EUR"


PLAIN = "ticker,period_end,period,revenue,net_income,eps,shares\nBOLT,2024-03-31,Q1,720,60,{},{}\n"


@pytest.mark.parametrize(("eps", "shares"), [(1.5, 40), (1.5, 40_000), (1.5, 40e6), ("", 40), ("", 40e6)])
def test_a_scale_multiplies_amounts_and_never_figures_per_share(read, eps, shares):
    found = read(PLAIN.format(eps, shares), scale="millions", currency="GBp")
    assert found.values("revenue") == {Q1: 720e6}
    assert found.values("eps_diluted") == ({Q1: eps} if eps else {})
    assert found.values("shares_diluted") == {Q1: 40e6}
    assert found.assumed["scale"] == "millions"
    assert found.assumed["currency"] == "GBP"


@pytest.mark.parametrize(("shares", "kept"), [(48e6, True), (2e6, False), (48e9, False)])
def test_a_count_that_eps_contradicts_is_kept_only_if_it_follows_an_earlier_one(read, shares, kept):
    """A loss of $2 million is $0.16 a share once preferred dividends are paid."""
    found = read(
        "ticker,period_end,period,net_income,eps,shares\n"
        f"BOLT,2024-06-30,Q2,-2000000,-0.16,{shares}\n"
        "BOLT,2024-03-31,Q1,60000000,1.5,40000000\n"
        "ACME,2024-03-31,Q1,3000000,1.5,2000000\n"
    )
    assert found.values("shares_diluted").get(Q2) == (shares if kept else None)


def test_a_scale_is_not_applied_twice(read):
    table = "ticker,period_end,period,metric,value\nBOLT,2024-03-31,Q1,Revenue (in millions),720\n"
    assert read(table).values("revenue") == {Q1: 720e6}
    assert read(table, scale="millions").values("revenue") == {Q1: 720e6}
    assert read(FUNDQ, scale=1000).values("revenue")[Q2] == 760_500


def test_amounts_that_eps_shows_to_be_in_millions_ask_for_the_scale(read):
    with pytest.raises(CitedeskError, match="--scale millions"):
        read(PLAIN.format(1.5, 40e6))
    assert read(PLAIN.format(1.5, 40e6), scale="units").values("revenue") == {Q1: 720}


def test_repeated_rows_are_counted(read):
    found = read(FUNDQ + FUNDQ.splitlines()[1] + "\n")
    assert found.values("operating_cash_flow") == YEAR_TO_DATE
    assert found.count(DUPLICATE) == 1


def test_flags_for_other_files_leave_edgars_facts_alone(read):
    row = fact(720e6, "2024-03-31", "2024-05-02", "2024-01-01")
    facts = {"cik": 7, "entityName": "Bolt", "facts": {"us-gaap": {"Revenues": {"units": {"USD": [row]}}}}}
    found = read(facts, "facts.json", ticker="BOLT", scale="millions", currency="EUR")
    assert found.values("revenue") == {Q1: 720e6}
    assert found.assumed == {"currency": "USD"}


def test_a_publication_date_is_the_filing_date_in_any_table(read):
    found = read("ticker,period_end,publication_date,revenue\nBOLT,2024-03-31,2024-09-20,720\n")
    assert str(found.rows["day"][0]) == "2024-09-20"
