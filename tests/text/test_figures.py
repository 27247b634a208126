"""Figures are read with their value, sign and unit."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citedesk.text.formatting import format_value
from citedesk.text.reader import read


def figures(text):
    return [
        ((m.figure.sign or 1) * m.figure.value, m.figure.unit)
        for passage in read(text)
        for m in passage.mentions
        if not m.figure.soft
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,57 %", [(1.57, "%")]),
        ("−5,13 %", [(-5.13, "%")]),
        ("2,87 mil millones", [(2.87e9, "")]),
        ("6.000 unidades", [(6000, "")]),
        ("The price is 6.000", [(6, "")]),
        ("1,35 billones de euros", [(1.35e12, "EUR")]),
        ("US$1.2bn, €3m and 40 cents", [(1.2e9, "USD"), (3e6, "EUR"), (0.4, "$")]),
        ("$1.2 to $1.4 billion", [(1.2e9, "$"), (1.4e9, "$")]),
        ("10–15 percent", [(10, "%"), (15, "%")]),
        ("25 bps", [(0.25, "pp")]),
        ("$(1,234)", [(-1234, "$")]),
        ("twenty-five percent of two hundred and ten", [(25, "%"), (210, "")]),
        ("half a billion dollars", [(5e8, "$")]),
        ("dos millones de euros y el treinta y cinco por ciento", [(2e6, "EUR"), (35, "%")]),
        ("营收达到1200亿", [(1.2e11, "")]),
        ("The target is 2050", [(2050, "")]),
        (
            "The S&P 500, its 10-K of May 9, 2025 at 16:00, 9992.HK, 3M, Q3 FY24, the iPhone 16 and COVID-19",
            [],
        ),
    ],
)
def test_reading_figures(text, expected):
    assert figures(text) == [(pytest.approx(value), unit) for value, unit in expected]


@given(
    st.floats(0.01, 1e14),
    st.sampled_from([1, -1]),
    st.sampled_from(["USD", "EUR", "%", "x"]),
    st.sampled_from(["en", "es"]),
)
def test_whatever_we_write_we_can_read(size, sign, unit, lang):
    lead = {"en": "The value is ", "es": "El valor es de "}[lang]
    ((value, _),) = figures(lead + format_value(sign * size, unit, lang))
    assert value == pytest.approx(sign * size, rel=0.005, abs=0.005)
