import polars as pl
import pytest

from citedesk.i18n import Phrase
from tests.evidence.accounts import DAY, accounts, closes, evidence_of, left_out
from tests.support.markets import load

TAXED = {"2024-09-30": {"income_tax": 140e6, "net_income": 60e6, "eps_diluted": 0.6}}
BARE = {"pretax_income": None, "income_tax": None}


@pytest.mark.parametrize(("items", "cause"), [({}, "tax"), (BARE, "non_operating")])
def test_a_tax_charge_is_a_one_off_with_or_without_the_tax_line(empty, items, cause):
    statements = accounts(changes=TAXED).drop(list(items))
    evidence = evidence_of(empty, statements)
    (flag,) = evidence.flags
    assert flag.code == "one_off"
    assert flag.cause == cause
    assert flag.period == "2024-07-01/2024-09-30"
    assert (
        "inside the twelve-month P/E of 18.5x. Calculated at the usual rate, the P/E is 15.6x."
        in flag.message
    )
    assert Phrase.from_stored(flag.phrase) == flag.message
    assert set(flag.facts) <= evidence.facts.keys()
    assert evidence.facts["one_off_1_effect"].value == pytest.approx(-100e6)
    assert evidence.facts["pe_ratio_usual"].value == pytest.approx(15.625)
    assert empty.evidence("ACME", "2024-10-15").flags == []  # it had not been filed


def test_a_one_off_a_year_ago_bears_on_growth_and_not_on_the_pe(empty):
    evidence = evidence_of(empty, accounts(changes={"2023-12-31": TAXED["2024-09-30"]}))
    (flag,) = evidence.flags
    assert "growth in profit is measured from that period" in flag.message
    assert "pe_ratio_usual" not in evidence.facts


def test_an_impairment_is_added_back_once(empty):
    charge = {"impairment": 150e6, "operating_income": 50e6, "pretax_income": 50e6, "income_tax": 10e6}
    evidence = evidence_of(
        empty, accounts(changes={"2024-06-30": charge | {"net_income": 40e6, "eps_diluted": 0.4}})
    )
    assert [flag.cause for flag in evidence.flags] == ["impairment"]
    assert evidence.facts["net_income_ttm_usual"].value == pytest.approx(640e6)


def _earning(operating, interest=0):
    net = 0.8 * (operating - interest)
    return {"operating_income": operating, "net_income": net, "eps_diluted": net / 1e8}


def test_a_margin_far_from_its_neighbours_is_flagged_and_not_adjusted_for(empty):
    evidence = evidence_of(empty, accounts(changes={"2024-06-30": _earning(20e6)}, **BARE))
    assert [flag.cause for flag in evidence.flags] == ["margin"]
    assert "pe_ratio_usual" not in evidence.facts


@pytest.mark.parametrize(
    "changes",
    [
        pytest.param(
            {f"{year}-12-31": _earning(600e6, 60e6) for year in range(2021, 2025)}, id="a rich season"
        ),
        pytest.param(
            {f"{year}-03-31": _earning(70e6, 60e6) for year in range(2021, 2025)}, id="a lean season"
        ),
        pytest.param(
            {f"2024-{end}": _earning(400e6, 60e6) for end in ("06-30", "09-30", "12-31")}, id="a new level"
        ),
    ],
)
def test_seasons_and_lasting_changes_are_no_one_offs(empty, changes):
    assert evidence_of(empty, accounts(changes=changes, **BARE, **_earning(200e6, 60e6))).flags == []


def test_the_newest_margin_is_no_one_off_if_sales_explain_it(empty):
    boom = {"2024-12-31": _earning(700e6) | {"revenue": 1600e6}}
    assert evidence_of(empty, accounts(changes=boom, **BARE)).flags == []


def test_the_newest_margin_is_said_to_be_perhaps_a_lasting_one(empty):
    (flag,) = evidence_of(empty, accounts(changes={"2024-12-31": _earning(20e6)}, **BARE)).flags
    assert "may be the start of a lasting change" in flag.message


def test_a_run_of_impairments_is_no_one_off(empty):
    run = {f"2024-{end}": {"impairment": 150e6} for end in ("06-30", "09-30", "12-31")}
    assert evidence_of(empty, accounts(changes=run)).flags == []


def test_totals_and_effects_name_the_files_that_they_come_from(empty, tmp_path):
    statements = accounts(changes=TAXED)
    statements.head(15).write_csv(tmp_path / "old.csv")
    statements.tail(1).write_csv(tmp_path / "new.csv")
    empty.import_data(tmp_path / "old.csv", tmp_path / "new.csv")
    load(empty, {"prices": closes()})
    facts = empty.evidence("ACME", DAY).facts
    assert facts["operating_cash_flow_ttm"].source == "new.csv, with old.csv"
    assert facts["one_off_1_effect"].source == "old.csv, against the median of other periods"


def test_annual_statements_show_a_one_off_too(empty):
    years = pl.DataFrame(
        {
            "ticker": "ACME",
            "period_start": [f"{year}-01-01" for year in range(2021, 2025)],
            "period_end": [f"{year}-12-31" for year in range(2021, 2025)],
            "filed": [f"{year}-02-20" for year in range(2022, 2026)],
            "revenue": 4000e6,
            "operating_income": 800e6,
            "net_income": [640e6, 650e6, 630e6, 300e6],
        }
    )
    (flag,) = evidence_of(empty, years).flags
    assert flag.message.startswith("In the year to 2024-12-31")


@pytest.mark.parametrize(("sic", "codes"), [(3571, ["profit_without_cash"]), (6021, [])])
def test_profit_without_cash_is_flagged_but_not_for_a_bank(empty, sic, codes):
    evidence = evidence_of(empty, accounts(operating_cash_flow=40e6), companies=f"ticker,sic\nACME,{sic}\n")
    assert [flag.code for flag in evidence.flags] == codes


def test_new_shares_are_dilution(empty):
    evidence = evidence_of(
        empty, accounts(changes={"2024-12-31": {"shares_diluted": 120e6, "eps_diluted": 1.33}})
    )
    (flag,) = evidence.flags
    assert flag.code == "dilution"
    assert "20.0%" in flag.message


def test_a_split_that_is_not_recorded_is_not_taken_for_dilution(empty):
    evidence = evidence_of(
        empty, accounts(changes={"2024-12-31": {"shares_diluted": 198e6, "eps_diluted": 0.81}})
    )
    assert evidence.flags == []
    assert left_out(evidence, "possible_split") == ["share_count_change", "eps_growth"]
