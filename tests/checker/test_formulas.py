"""A formula is worked out with its units, and cannot bring in a number that its facts do not give."""

import random

import pytest

from citedesk.checker.formulas import FORMULA, FormulaError, calculate, fact_of, is_change, pieces
from tests.support.formula_facts import FACTS, YEAR, by_id, fact


@pytest.mark.parametrize(
    ("formula", "value", "unit"),
    [
        ("target / close - 1", 15, "%"),
        ("(target - close) / close", 15, "%"),
        ("1 - close / high_52w", 20, "%"),
        ("net_income / revenue", 25, "%"),
        ("bullish_posts / post_count", 75, "%"),
        ("macd / close", 1, "%"),
        ("1 / pe_ratio", 4, "%"),
        ("1 - tax_rate", 80, "%"),
        ("pe_ratio / pe_ratio_median - 1", 25, "%"),
        ("(pe_ratio - pe_ratio_median) / pe_ratio_median", 25, "%"),
        ("revenue / revenue_q20240330 - 1", 25, "%"),
        ("(net_income - net_income_q20240330) / abs(net_income_q20240330)", 600, "%"),
        ("cagr(revenue_y20240928, revenue_y20220924)", 25, "%"),
        ("cagr(revenue_y20220924, revenue_y20240928, 2)", 25, "%"),
        ("(1 + revenue_growth) * (1 + return_20d) - 1", 0.8, "%"),
        ("percent(debt / ebitda_ttm)", 240, "%"),
        ("operating_margin - operating_margin_year_ago", 2, "pp"),
        ("return_20d - market_return_20d", -6, "pp"),
        ("net_income / revenue - SAP.net_income / sap.revenue", 5, "pp"),
        ("close / (4 * eps_diluted)", 25, "x"),
        ("(debt - cash) / ebitda_ttm", 2, "x"),
        ("(market_cap + debt - cash) / ebitda_ttm", 52, "x"),
        ("(target - close) / (close - stop)", 1.5, "x"),
        ("(stop - close) / (close - target)", 2 / 3, "x"),
        ("(close - stop) / atr_14", 4, "x"),
        ("pe_ratio / revenue_growth", 5, "x"),
        ("pe_ratio / (1 + revenue_growth)", 25 / 1.05, "x"),
        ('pe_ratio / "BRK-B".pe_ratio', 2.5, "x"),
        ("times(revenue / net_income)", 4, "x"),
        ("revenue * operating_margin", 30e9, "USD"),
        ("revenue * (1 + revenue_growth)", 105e9, "USD"),
        ("close - 2 * atr_14", 190, "USD"),
        ("(target + stop) / 2", 205, "USD"),
        ("pe_ratio_median * eps_diluted * 4", 160, "USD"),
        ("cash / shares_diluted + close", 201.6, "USD"),
        ("mean(close, target, stop, high_52w)", 215, "USD"),
        ("max(close, stop) - min(target, high_52w)", -30, "USD"),
        ("sum(revenue, revenue_q20240330)", 180e9, "USD"),
        ("capex_ttm / revenue_ttm", 0, "%"),
        ("market_cap / close", 12.5e9, "shares"),
        ("cash / revenue_ttm * 365", 20, "days"),
        ("days_since_report / 365", 0.2, ""),
        ("macd - macd_signal", 0.5, ""),
        ("{Target} ÷ {close} − 1", 15, "%"),
    ],
)
def test_a_formula_has_its_value_and_unit(formula, value, unit):
    found = calculate(formula, FACTS)
    assert (found.value, found.unit) == (pytest.approx(value), unit)
    assert calculate(found.formula, FACTS) == found


@pytest.mark.parametrize(
    ("habit", "plain"),
    [
        ("(target / close - 1) * 100", "target / close - 1"),
        ("100 * (target - close) / close", "target / close - 1"),
        ("target / close * 100 - 100", "target / close - 1"),
        ("100 * net_income / revenue", "net_income / revenue"),
        ("100 / pe_ratio", "1 / pe_ratio"),
        ("100 - tax_rate", "1 - tax_rate"),
        ("revenue * operating_margin / 100", "revenue * operating_margin"),
        ("revenue * (100 - tax_rate) / 100", "revenue * (1 - tax_rate)"),
        ("revenue * (1 + revenue_growth / 100)", "revenue * (1 + revenue_growth)"),
        ("(return_20d - market_return_20d) * 100", "return_20d - market_return_20d"),
    ],
)
def test_a_habitual_hundred_changes_nothing(habit, plain):
    one, other = calculate(habit, FACTS), calculate(plain, FACTS)
    assert (one.value, one.unit) == (pytest.approx(other.value), other.unit)


@pytest.mark.parametrize(
    ("formula", "value", "unit"),
    [
        ("close / eps_diluted", 16, "x"),
        ("close / 100 / eps_diluted", 16, "x"),
        ("close / (eps_diluted * 100)", 16, "x"),
        ("close - dividend", 78, "GBp"),
        ("close / 100", 0.8, "GBP"),
        ("close * shares_diluted", 800e6, "GBP"),
    ],
)
def test_pence_and_pounds_are_one_currency(formula, value, unit):
    facts = by_id(
        fact("close", 80, currency="GBp"),
        fact("eps_diluted", 0.05, YEAR, "GBP"),
        fact("dividend", 0.02, currency="GBP"),
        fact("shares_diluted", 1e9),
    )
    found = calculate(formula, facts)
    assert (found.value, found.unit) == (pytest.approx(value), unit)


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("revenue + close", "Divide the total by shares_diluted"),
        ("close / net_income", "per share against a total"),
        ("close + revenue_growth", r"amount \* \(1 \+ rate\)"),
        ("pe_ratio - operating_margin", "a multiple and a percentage"),
        ("max(close, rsi_14)", "an amount per share and a plain number"),
        ("revenue * debt", "no meaningful unit"),
        ("revenue / SAP.revenue", "mixes USD with EUR"),
        ("revenue / capex_ttm", "capex_ttm, which is zero"),
        ("net_income / net_income_q20240330 - 1", "negative base"),
        ("cagr(net_income, net_income_q20240330)", "above zero"),
        ("cagr(revenue_y20240928, revenue_y20220924, 5)", "2 years apart"),
        ("cagr(target, close)", "a year or more apart"),
        ("cagr(revenue, revenue_y20220924)", "a quarter with a quarter"),
        ("revenue / revenue_ttm - 1", "a quarter with a quarter"),
        ("percent(close)", "needs a ratio"),
        ("abs(close, stop)", "takes one thing"),
        ("mean(close)", "two or more"),
        ("close / hihg_52w", "nearest are high_52w"),
        ("close / eps", "nearest are eps_diluted"),
        ("close / sma_200", "missing, has no meaning for this stock"),
        ("", "cannot be read"),
        ("close +", "cannot be read"),
        ("close // stop", "cannot be read"),
        ("close if stop else target", "cannot be read"),
        ("close * True", "cannot be read"),
        ("close * 1e999", "cannot be read"),
        ("close * 10%", "cannot contain '%'"),
        ("close ** 2", "cagr"),
        ("open(close)", "no function open"),
        ("close.real.imag.real", "another stock's fact"),
        ("-" * 300 + "close", "nested 8 deep"),
        ("(" * 199 + "a" + ")" * 200, "cannot be read"),
        (" + ".join(f"f{n}" for n in range(50)), "40 parts"),
        ("close + " * 10_000, "400 characters"),
    ],
    ids=lambda text: text[:40],
)
def test_a_formula_with_no_meaning_is_refused_with_the_reason(formula, reason):
    with pytest.raises(FormulaError, match=reason):
        calculate(formula, FACTS)


@pytest.mark.parametrize(
    "formula",
    [
        "12 * 4",
        "close * 1.15",
        "250 / close - 1",
        "close + 12",
        "close * 100",
        "close / 100",
        "rsi_14 / 100",
        "rsi_14 + 1",
        "pe_ratio - 1",
        "operating_margin - 1",
        "operating_margin + 2",
        "target / close - 100",
        "close / close * 12",
        "close / close * 12 * 4",
        "close - close + 100",
        "close * 0 + target",
        "min(close, 100)",
        "close * (1 + 1/4 + 1/12)",
        "close * (1 + 1/4)",
        "close * (1 + 1)",
        "close + close / 4",
        "mean(close, close / 2)",
        "sum(close, close / 4)",
        "close + (close + atr_14) / 4",
        "close * (1 + stop / stop / 4)",
        "close * (1 + min(stop, target) / stop / 4)",
        "close * stop / stop",
        "(close + stop) / (stop + close) * 52",
        "abs(return_20d) / return_20d * 12",
        "(1 + capex_ttm / revenue_ttm) * 12",
        "close * (1 + (1 + capex_ttm / revenue_ttm) / 4)",
        "close + stop - stop",
        "close * close / close",
    ],
)
def test_a_number_of_the_writers_own_is_refused(formula):
    with pytest.raises(FormulaError):
        calculate(formula, FACTS)


def random_formula(rng, ids, depth):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(ids if rng.random() < 0.6 else ["1", "1", "2", "3", "4", "12", "52", "100", "365"])
    left, right = (random_formula(rng, ids, depth - 1) for _ in "ab")
    if rng.random() < 0.15:
        return f"{rng.choice(['min', 'max', 'mean', 'sum', 'median'])}({left}, {right})"
    return f"({left} {rng.choice('+-*/')} {right})"


def accepted(ids, facts, tries):
    rng = random.Random(17)
    for _ in range(tries):
        try:
            yield calculate(random_formula(rng, ids, rng.randint(1, 4)), facts)
        except FormulaError:
            continue


def test_no_formula_turns_the_close_into_a_target_of_the_writers_choice():
    """With one price to hand, all that can be reached is that price, scaled by one of the few constants."""
    found = [one for one in accepted(["close"], FACTS, 3_000) if one.unit == "USD"]
    plain = {200 * factor**power for factor in (1, 2, 3, 4, 12, 52, 365) for power in (1, -1)}
    assert len(found) > 100
    assert {round(abs(one.value), 6) for one in found} <= {round(value, 6) for value in plain}


def test_a_formula_that_gives_a_number_gives_another_when_its_facts_differ():
    """A writer who does not know the facts' values therefore cannot write a formula for a chosen number."""
    ids = ["close", "target", "revenue_growth", "pe_ratio"]
    moved = {
        key: FACTS[key].model_copy(update={"value": FACTS[key].value * (1.01 + 0.013 * n)})
        for n, key in enumerate(ids)
    }
    found = list(accepted(ids, FACTS, 2_000))
    assert len(found) > 150
    assert [one.formula for one in found if calculate(one.formula, moved).value == one.value] == []


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("target - close", True),
        ("target / close - 1", True),
        ("100 * (target / close - 1)", True),
        ("percent((target - close) / close)", True),
        ("(target - close) / close * 100", True),
        ("cagr(revenue_y20240928, revenue_y20220924)", True),
        ("1 - close / high_52w", False),
        ("(high_52w - close) / high_52w", False),
        ("abs(stop - close)", False),
        ("close - 2 * atr_14", False),
        ("net_income / revenue", False),
    ],
)
def test_a_change_is_told_from_a_level_or_a_distance(formula, expected):
    assert is_change(calculate(formula, FACTS)) is expected


def test_formulas_are_found_as_models_write_them():
    text = "{= a / b} {{= c}}, { = {d} - {e} } {close} {=" + "x" * 500 + "}"
    assert [(found[0], found["formula"].strip()) for found in FORMULA.finditer(text)] == [
        ("{= a / b}", "a / b"),
        ("{{= c}}", "c"),
        ("{ = {d} - {e} }", "{d} - {e}"),
    ]


def test_the_working_leaves_out_what_only_chose_the_unit():
    found = calculate("percent(revenue * (100 - tax_rate) / 100 / market_cap)", FACTS)
    assert "".join(piece.text for piece in pieces(found)) == "revenue × (1 − tax_rate) / market_cap"
    assert [piece.text for piece in pieces(found) if piece.is_operand] == found.operands


def test_a_result_becomes_a_fact_that_names_its_operands():
    result = fact_of(calculate("net_income / revenue", FACTS), FACTS)
    assert (result.label, result.value, result.unit) == ("Quarterly net income / Quarterly revenue", 25, "%")
    assert result.period == FACTS["net_income"].period
    growth = fact_of(calculate("revenue - revenue_q20240330", FACTS), FACTS)
    assert growth.label == "Quarterly revenue at 2025-03-29 − Quarterly revenue at 2024-03-30"
