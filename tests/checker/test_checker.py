"""The checker passes what its sources support, and fails the rest."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citedesk import CitedeskError
from citedesk.catalog import make_fact
from citedesk.checker import Checker, Item
from citedesk.present.prose import fill_in
from citedesk.text.formatting import format_value
from tests.support.markets import CUTOFF, DAY

SOURCE = """\
Acme's revenue rose 12.5% to $4.56 billion in Q2 2024, from $4.05 billion in Q2 2023. Its net loss was $31 million.
The margin narrowed by 120 basis points. It expects growth of 10-15%. The survey has 81 observations.

(in thousands, except per share data)

| | 2024 | 2023 |
|---|--:|--:|
| Cash and equivalents | $ 12,345 | $ 9,876 |
| Deferred revenue | 4,321 | 3,000 |
| Other income | (250) | 410 |
| Dividends per share | 0.42 | 0.40 |
| Tax rate | 21.5% | 19.0% |
"""


def verdicts(text, source=SOURCE):
    return [claim.verdict for claim in Checker([Item("source", source)], by_id=False).check(text).claims]


@pytest.mark.parametrize(
    "text",
    [
        "Revenue was about $4.6 billion.",
        "Revenue topped $4.5 billion, up 12.5 percent.",
        "Los ingresos subieron un 12,5 % hasta 4.560 millones de dólares.",
        "It lost $31M.",
        "The margin fell 1.2 percentage points.",
        "Growth of between 10 and 15% is expected.",
        "Cash and equivalents were $12.3 million in 2024.",
        "Cash grew 25%, from $9,876 thousand to $12,345 thousand.",
        "Cash grew 25%.",
        "The tax rate rose 2.5 points, from 19.0% to 21.5%.",
        "Dividends per share were 42 cents in 2024.",
        "Other income was -$250 thousand in 2024.",
    ],
)
def test_correct_text_passes(text):
    assert set(verdicts(text)) == {"supported"}


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Revenue was $4.56 million.", "contradicted"),
        ("Revenue was $4.7 billion.", "contradicted"),
        ("Revenue fell 12.5%.", "contradicted"),
        ("Revenue was £4.56 billion.", "contradicted"),
        ("Revenue was $4.05 billion in Q2 2024.", "contradicted"),
        ("It made a profit of $31 million.", "contradicted"),
        ("The margin narrowed by 1.2%.", "contradicted"),
        ("Cash and equivalents were $12,345.", "contradicted"),
        ("Cash and equivalents were $9,876 thousand in 2024.", "contradicted"),
        ("Deferred revenue was $12,345 thousand.", "contradicted"),
        ("Other income was $250 thousand in 2024.", "contradicted"),
        ("Cash fell 25%, from $9,876 thousand to $12,345 thousand.", "contradicted"),
        ("It had an 81% return.", "unsupported"),
        ("Cash grew 44%.", "contradicted"),
        ("Headcount doubled.", "unsupported"),
    ],
)
def test_wrong_text_fails(text, verdict):
    assert verdicts(text)[0] == verdict


def test_the_labelled_claims(data):
    cases = [json.loads(line) for line in (data / "claims.jsonl").read_text(encoding="utf-8").splitlines()]
    wrong = [
        case["text"]
        for case in cases
        if (set(verdicts(case["text"], case["source"])) <= {"supported"}) != case["supported"]
    ]
    assert len(cases) == 30
    assert wrong == []


@pytest.fixture(scope="module")
def facts():
    values = {
        "close": 198.53,
        "sma_50": 211.04,
        "return_20d": -4.26,
        "market_return_20d": 5.64,
        "revenue": 95_359e6,
    }
    values |= {
        "revenue_growth": 5.08,
        "pe_ratio": 30.72,
        "rsi_14": 43.95,
        "operating_margin": 31.03,
        "atr_14": 7.35,
    }
    return {
        key: make_fact(key, value, end=CUTOFF.date(), source="test", known_at=CUTOFF, currency="USD")
        for key, value in values.items()
    }


@pytest.mark.parametrize(
    ("draft", "published"),
    [
        ("It fell {return_20d}% this month.", "It fell 4.26% this month."),
        (
            "It returned {return_20d}, behind the market's {market_return_20d}.",
            "It returned −4.26%, behind the market's 5.64%.",
        ),
        ("It gave back {return_20d}, to ${close}.", "It gave back 4.26%, to $198.53."),
        ("Revenue was {revenue} billion.", "Revenue was $95.36 billion."),
        ("A {pe_ratio} P/E is steep for {revenue_growth} growth.", "A 30.72x P/E is steep for 5.08% growth."),
        ("RSI of {rsi_14} is between 30 and 70.", "RSI of 43.95 is between 30 and 70."),
        (
            "The 20-day return of {return_20d} lags the market.",
            "The 20-day return of −4.26% lags the market.",
        ),
        ("It rose {return_20d}.", None),
        ("It fell {close}.", None),
        ("It returned {return_20d} this week.", None),
        ("Revenue was {revenue} million.", None),
        ("Revenue was €{revenue}.", None),
        ("Net income was {revenue}.", None),
        ("Net margin was {operating_margin}.", None),
        ("The stock returned {market_return_20d}.", None),
        ("The 200-day average is {sma_50}.", None),
        ("The close of {close} is above its average of {sma_50}.", None),
        ("It announced a $95 billion plan.", None),
        ("RSI is above 70.", None),
        ("Revenue was {reve", None),
        ("Per JPMorgan, demand is weak.", None),
        ('Its chief said "we will leave the market".', None),
    ],
)
def test_drafts_against_facts(facts, draft, published):
    result = Checker(map(Item.of, facts.values())).check(draft, facts)
    assert (fill_in(draft, result.claims, facts, "en") if result.ok else None) == published


def test_a_figure_has_to_be_in_what_its_sentence_cites():
    checker = Checker([Item("n1", "Acme won a $2.87 billion contract."), Item("n2", "Acme opened a plant.")])
    assert checker.check("It won $2.87 billion. [n1] It grows [n2].").ok
    claim = checker.check("It grows [n1]. It won $2.87 billion [n2].").claims[1]
    assert claim.verdict == "unsupported"
    assert claim.reason == "it is in n1, which is not cited"


PIECES = (
    "1 2024 0 ,. , . - − ( ) $ € % { } [ ] | \n ** "
    "million mil to of May Q3 rose loss close n1 half a point ٣ ² İ ſ K"
).split(" ")


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*PIECES, " ", " "]) | st.text(max_size=3), max_size=40).map("".join))
def test_no_text_crashes_the_checker(facts, text):
    checker = Checker([Item("n1", text), *map(Item.of, facts.values())])
    assert all(text[claim.start : claim.end] == claim.text for claim in checker.check(text).claims)


@pytest.mark.parametrize(
    "unit", ["1", "1,", "1 ", "$", "(", "[", "{", "| 1 ", "|\n", "one ", "A ", '"a ', "\n", "5% rose "]
)
def test_a_long_run_of_anything_is_read_to_its_end(unit):
    text = unit * 5_000 + "\n\nIt cost $7 billion."
    assert Checker([Item("n1", text)]).check(text).claims[-1].text == "$7 billion"


def test_the_command_against_files(cli, tmp_path):
    (tmp_path / "source.md").write_text(SOURCE.replace("\n", "\r\n"), encoding="utf-16")
    (tmp_path / "text.txt").write_text(
        "Revenue was **$4.56 billion**.\nIt lost €31 million.", encoding="cp1252"
    )
    done = cli("check", "text.txt", "--source", "source.md", "--json")
    assert done.code == 1
    assert not done.json["ok"]
    assert [(c["text"], c["verdict"], c["source"]) for c in done.json["claims"]] == [
        ("$4.56 billion", "supported", "source.md"),
        ("€31 million", "contradicted", "source.md"),
    ]
    assert "1 of 2 claims" in cli("check", "text.txt", "--source", "source.md").out
    assert [
        cli("check", *arguments).code for arguments in (["text.txt"], ["none.txt", "--source", "source.md"])
    ] == [2, 2]


@pytest.mark.parametrize("lang", ["en", "es"])
def test_our_own_reports_pass_against_the_store_on_their_date_alone(workspace, lang):
    for report in (
        workspace.brief("ACME", DAY, lang=lang).report,
        workspace.analyze("ACME", DAY, lang=lang, depth="quick").report,
    ):
        claims = workspace.check(report, ticker="ACME", as_of=DAY).claims
        assert len(claims) > 10
        assert [(claim.text, claim.reason) for claim in claims if claim.verdict != "supported"] == []
        assert not workspace.check(report, ticker="ACME", as_of="2024-05-14").ok


def test_a_text_past_the_limit_is_refused(empty):
    with pytest.raises(CitedeskError, match="Check it in parts"):
        empty.check("x" * 5_000_001, "y")


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("The P/E ratio is only {}, so it is cheap.", "pe_ratio", "ps_ratio"),
        ("It trades at {} times sales.", "ps_ratio", "pb_ratio"),
        ("The stock closed at {}.", "close", "sma_50"),
        ("The stock closed lower at {}.", "close", "bollinger_upper"),
        ("La acción cerró en {}.", "close", "ema_10"),
        ("The 50-day average is {}.", "sma_50", "close"),
        ("The lower Bollinger band is {}.", "bollinger_lower", "bollinger_upper"),
        ("The dividend is {} a share.", "dividend", "eps_diluted"),
        ("The MACD signal line is at {}.", "macd_signal", "macd"),
        ("The MACD is {}.", "macd", "macd_signal"),
        ("There were {} bullish posts.", "bullish_posts", "bearish_posts"),
        ("The technical score is {}.", "score_technical", "score_news"),
        ("Operating margin was {}.", "operating_margin", "net_margin"),
        ("The stock closed at its 52-week high of {}.", "high_52w", "low_52w"),
        ("The stock closed below {}.", "sma_50", None),
        ("The price is close to {}.", "sma_200", None),
        ("It closed above its 50-day average at {}.", "close", None),
        ("The MACD is below its signal at {}.", "macd_signal", None),
    ],
)
def test_a_figure_under_its_namesakes_name_fails(text, right, wrong):
    def reasons(key):
        fact = make_fact(key, 12.34, end=CUTOFF.date(), source="test", known_at=CUTOFF, currency="USD")
        checks = (text.format(f"{{{key}}}"), text.format(format_value(fact.value, fact.unit)))
        claims = [claim for one in checks for claim in Checker([Item.of(fact)]).check(one).claims]
        assert len(claims) >= len(checks)
        return {claim.reason[:13] for claim in claims if claim.verdict != "supported"}

    assert reasons(right) == set()
    if wrong:
        assert reasons(wrong) == {"wrong subject"}
