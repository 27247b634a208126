"""This module lists every fact that the desk can state, with its name, its unit and what may be said of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import partial

from citedesk.i18n import Phrase, translate
from citedesk.records.evidence import Fact, Topic
from citedesk.text.periods import NO_PERIOD, Period, span_of

MONEY = "money"


@dataclass(frozen=True)
class FactSpec:
    """This describes one kind of fact, for reports and for the checker."""

    name: Phrase
    unit: str
    subjects: str
    """A sentence that states the fact may be about these, which come from `text.vocabulary.SUBJECTS`."""
    period: Period = NO_PERIOD
    change: bool = False
    """It measures a movement or a distance, so something can have "fallen by" it."""
    per_share: bool = False
    """It is an amount for one share, and so scales with the price and not with the company's size."""
    varieties: str = ""
    """A sentence may call it by these of `text.vocabulary.VARIETIES`. Without any, its id decides."""


def _window(length: int) -> Period:
    return frozenset({("window", length)})


_WEEK, _MONTH = span_of(5, "session"), span_of(20, "session")
_QUARTER, _YEAR = span_of(1, "quarter"), span_of(1, "year")
_TO_DATE = span_of(6, "month") | span_of(9, "month") | span_of(26, "week") | span_of(39, "week")
_NINETY_DAYS = span_of(90, "day")
_YEAR_ON_YEAR = _QUARTER | _YEAR | {("versus", "year")}

_TECHNICAL = {
    "close": FactSpec(Phrase("Close"), MONEY, "price level"),
    "return_5d": FactSpec(Phrase("5-session return"), "%", "price return", _WEEK, change=True),
    "return_20d": FactSpec(Phrase("20-session return"), "%", "price return", _MONTH, change=True),
    "market_return_20d": FactSpec(
        Phrase("Market's 20-session return"), "%", "market return", _MONTH, change=True
    ),
    "volatility_20d": FactSpec(
        Phrase("20-session volatility, annualised"), "%", "volatility", _MONTH | _YEAR
    ),
    "momentum_12_1": FactSpec(Phrase("12-1 month momentum"), "%", "price return", _YEAR, change=True),
    "high_52w": FactSpec(Phrase("52-week closing high"), MONEY, "price level", _window(52)),
    "low_52w": FactSpec(Phrase("52-week closing low"), MONEY, "price level", _window(52)),
    "sma_50": FactSpec(Phrase("50-session average"), MONEY, "price level", _window(50)),
    "sma_200": FactSpec(Phrase("200-session average"), MONEY, "price level", _window(200)),
    "close_vs_sma_50": FactSpec(
        Phrase("Close against the 50-session average"), "%", "price level", _window(50), change=True
    ),
    "ema_10": FactSpec(Phrase("10-session EMA"), MONEY, "price level", _window(10)),
    "macd": FactSpec(Phrase("MACD line"), "", "macd", per_share=True),
    "macd_signal": FactSpec(Phrase("MACD signal line"), "", "macd", per_share=True),
    "macd_histogram": FactSpec(Phrase("MACD histogram"), "", "macd", per_share=True),
    "rsi_14": FactSpec(Phrase("RSI"), "", "rsi", _window(14)),
    "bollinger_upper": FactSpec(Phrase("Upper Bollinger band"), MONEY, "price level", _window(20)),
    "bollinger_middle": FactSpec(Phrase("Middle Bollinger band"), MONEY, "price level", _window(20)),
    "bollinger_lower": FactSpec(Phrase("Lower Bollinger band"), MONEY, "price level", _window(20)),
    "atr_14": FactSpec(Phrase("Average true range"), MONEY, "atr volatility price level", _window(14)),
    "vwma_20": FactSpec(Phrase("Volume-weighted average"), MONEY, "price volume level", _window(20)),
    "mfi_14": FactSpec(Phrase("Money flow index"), "", "mfi", _window(14)),
    "score_technical": FactSpec(Phrase("Technical score"), "", ""),
}
_FUNDAMENTAL = {
    "revenue": FactSpec(Phrase("Quarterly revenue"), MONEY, "revenue", _QUARTER),
    "operating_income": FactSpec(Phrase("Quarterly operating income"), MONEY, "operating", _QUARTER),
    "net_income": FactSpec(Phrase("Quarterly net income"), MONEY, "profit", _QUARTER),
    "eps_diluted": FactSpec(Phrase("Quarterly diluted EPS"), MONEY, "eps profit", _QUARTER, per_share=True),
    "operating_cash_flow": FactSpec(Phrase("Quarterly operating cash flow"), MONEY, "cash", _QUARTER),
    "revenue_growth": FactSpec(
        Phrase("Revenue growth, year on year"), "%", "revenue growth", _YEAR_ON_YEAR, change=True
    ),
    "net_income_growth": FactSpec(
        Phrase("Net income growth, year on year"), "%", "profit growth", _YEAR_ON_YEAR, change=True
    ),
    "operating_margin": FactSpec(Phrase("Operating margin"), "%", "operating margin", _QUARTER),
    "net_margin": FactSpec(Phrase("Net margin"), "%", "margin profit", _QUARTER),
    "revenue_ttm": FactSpec(Phrase("12-month revenue"), MONEY, "revenue", _YEAR),
    "net_income_ttm": FactSpec(Phrase("12-month net income"), MONEY, "profit", _YEAR),
    "assets": FactSpec(Phrase("Assets"), MONEY, "assets"),
    "liabilities": FactSpec(Phrase("Liabilities"), MONEY, "liabilities"),
    "equity": FactSpec(Phrase("Equity"), MONEY, "equity"),
    "shares_diluted": FactSpec(Phrase("Diluted shares"), "shares", "price"),
    "market_cap": FactSpec(Phrase("Market value"), MONEY, "capitalisation price"),
    "pe_ratio": FactSpec(Phrase("Price to 12-month earnings"), "x", "pe price profit capitalisation"),
    "ps_ratio": FactSpec(Phrase("Price to 12-month sales"), "x", "pe price revenue capitalisation"),
    "pb_ratio": FactSpec(Phrase("Price to book"), "x", "pe price equity capitalisation"),
    "book_to_price": FactSpec(Phrase("Book to price"), "", "price equity capitalisation"),
    "dividend": FactSpec(Phrase("Latest dividend per share"), MONEY, "dividend", per_share=True),
    "insider_purchases": FactSpec(
        Phrase("Insiders' open-market purchases, 90 days"), MONEY, "", _NINETY_DAYS
    ),
    "insider_sales": FactSpec(Phrase("Insiders' open-market sales, 90 days"), MONEY, "", _NINETY_DAYS),
    "sue": FactSpec(Phrase("Earnings surprise (SUE)"), "", "profit"),
    "days_since_report": FactSpec(Phrase("Days since the report"), "days", ""),
    "score_fundamental": FactSpec(Phrase("Fundamental score"), "", ""),
    "revenue_announced": FactSpec(Phrase("Revenue as announced"), MONEY, "revenue"),
    "revenue_guidance": FactSpec(Phrase("Revenue guidance"), MONEY, "revenue"),
    "revenue_guidance_high": FactSpec(Phrase("Revenue guidance, top of the range"), MONEY, "revenue"),
    "operating_income_announced": FactSpec(Phrase("Operating income as announced"), MONEY, "operating"),
    "operating_income_guidance": FactSpec(Phrase("Operating income guidance"), MONEY, "operating"),
    "operating_income_guidance_high": FactSpec(
        Phrase("Operating income guidance, top of the range"), MONEY, "operating"
    ),
    "net_income_announced": FactSpec(Phrase("Net income as announced"), MONEY, "profit"),
    "net_income_guidance": FactSpec(Phrase("Net income guidance"), MONEY, "profit"),
    "net_income_guidance_high": FactSpec(Phrase("Net income guidance, top of the range"), MONEY, "profit"),
    "eps_announced": FactSpec(Phrase("EPS as announced"), MONEY, "eps profit", per_share=True),
    "eps_guidance": FactSpec(Phrase("EPS guidance"), MONEY, "eps profit", per_share=True),
    "eps_guidance_high": FactSpec(
        Phrase("EPS guidance, top of the range"), MONEY, "eps profit", per_share=True
    ),
    "revenue_to_date": FactSpec(Phrase("Revenue, year to date"), MONEY, "revenue", _TO_DATE),
    "revenue_adjusted_announced": FactSpec(Phrase("Adjusted revenue as announced"), MONEY, "revenue"),
    "revenue_adjusted_to_date": FactSpec(
        Phrase("Adjusted revenue, year to date"), MONEY, "revenue", _TO_DATE
    ),
    "revenue_adjusted_guidance": FactSpec(Phrase("Adjusted revenue guidance"), MONEY, "revenue"),
    "revenue_adjusted_guidance_high": FactSpec(
        Phrase("Adjusted revenue guidance, top of the range"), MONEY, "revenue"
    ),
    "operating_income_to_date": FactSpec(
        Phrase("Operating income, year to date"), MONEY, "operating", _TO_DATE
    ),
    "operating_income_adjusted_announced": FactSpec(
        Phrase("Adjusted operating income as announced"), MONEY, "operating"
    ),
    "operating_income_adjusted_to_date": FactSpec(
        Phrase("Adjusted operating income, year to date"), MONEY, "operating", _TO_DATE
    ),
    "operating_income_adjusted_guidance": FactSpec(
        Phrase("Adjusted operating income guidance"), MONEY, "operating"
    ),
    "operating_income_adjusted_guidance_high": FactSpec(
        Phrase("Adjusted operating income guidance, top of the range"), MONEY, "operating"
    ),
    "net_income_to_date": FactSpec(Phrase("Net income, year to date"), MONEY, "profit", _TO_DATE),
    "net_income_adjusted_announced": FactSpec(Phrase("Adjusted net income as announced"), MONEY, "profit"),
    "net_income_adjusted_to_date": FactSpec(
        Phrase("Adjusted net income, year to date"), MONEY, "profit", _TO_DATE
    ),
    "net_income_adjusted_guidance": FactSpec(Phrase("Adjusted net income guidance"), MONEY, "profit"),
    "net_income_adjusted_guidance_high": FactSpec(
        Phrase("Adjusted net income guidance, top of the range"), MONEY, "profit"
    ),
    "eps_to_date": FactSpec(Phrase("EPS, year to date"), MONEY, "eps profit", _TO_DATE, per_share=True),
    "eps_adjusted_announced": FactSpec(
        Phrase("Adjusted EPS as announced"), MONEY, "eps profit", per_share=True
    ),
    "eps_adjusted_to_date": FactSpec(
        Phrase("Adjusted EPS, year to date"), MONEY, "eps profit", _TO_DATE, per_share=True
    ),
    "eps_adjusted_guidance": FactSpec(Phrase("Adjusted EPS guidance"), MONEY, "eps profit", per_share=True),
    "eps_adjusted_guidance_high": FactSpec(
        Phrase("Adjusted EPS guidance, top of the range"), MONEY, "eps profit", per_share=True
    ),
}
_GROWTH = partial(FactSpec, unit="%", period=_YEAR_ON_YEAR, change=True)
_VALUE = "pe price capitalisation"
_RATIOS = {
    "gross_margin": FactSpec(Phrase("Gross margin"), "%", "margin", _QUARTER, varieties="gross"),
    "operating_income_growth": _GROWTH(
        Phrase("Operating income growth, year on year"), subjects="operating growth"
    ),
    "operating_margin_year_ago": FactSpec(Phrase("Operating margin a year before"), "%", "operating margin"),
    "eps_growth": _GROWTH(Phrase("EPS growth, year on year"), subjects="eps profit growth"),
    "research_share": FactSpec(Phrase("R&D as a share of revenue"), "%", "research revenue", _QUARTER),
    "tax_rate": FactSpec(Phrase("12-month effective tax rate"), "%", "tax", _YEAR),
    "share_count_change": _GROWTH(
        Phrase("Change in diluted shares, year on year"), subjects="share_count price payout growth"
    ),
    "shares_outstanding": FactSpec(Phrase("Shares outstanding"), "shares", "share_count price"),
    "operating_income_ttm": FactSpec(Phrase("12-month operating income"), MONEY, "operating", _YEAR),
    "depreciation_ttm": FactSpec(Phrase("12-month depreciation and amortisation"), MONEY, "", _YEAR),
    "ebitda_ttm": FactSpec(Phrase("12-month EBITDA"), MONEY, "operating", _YEAR),
    "operating_cash_flow_ttm": FactSpec(Phrase("12-month operating cash flow"), MONEY, "cash", _YEAR),
    "capex_ttm": FactSpec(Phrase("12-month capital expenditure"), MONEY, "capex", _YEAR),
    "free_cash_flow_ttm": FactSpec(Phrase("12-month free cash flow"), MONEY, "cash", _YEAR, varieties="free"),
    "buybacks_ttm": FactSpec(Phrase("12-month buybacks"), MONEY, "payout price return", _YEAR),
    "dividends_paid_ttm": FactSpec(Phrase("12-month dividends paid"), MONEY, "dividend return", _YEAR),
    "cash": FactSpec(Phrase("Cash and short-term investments"), MONEY, "cash"),
    "long_term_investments": FactSpec(Phrase("Long-term investments"), MONEY, "cash assets"),
    "debt": FactSpec(Phrase("Debt"), MONEY, "liabilities"),
    "net_debt": FactSpec(Phrase("Debt less cash and short-term investments"), MONEY, "liabilities cash"),
    "return_on_equity": FactSpec(Phrase("Return on equity"), "%", "return equity profit", _YEAR),
    "return_on_capital": FactSpec(Phrase("Return on invested capital"), "%", "return capital profit", _YEAR),
    "enterprise_value": FactSpec(Phrase("Enterprise value"), MONEY, "capitalisation"),
    "ev_to_sales": FactSpec(Phrase("Enterprise value to 12-month sales"), "x", f"{_VALUE} revenue"),
    "ev_to_ebit": FactSpec(Phrase("Enterprise value to 12-month EBIT"), "x", f"{_VALUE} operating"),
    "ev_to_ebitda": FactSpec(Phrase("Enterprise value to 12-month EBITDA"), "x", f"{_VALUE} operating"),
    "ev_to_free_cash_flow": FactSpec(
        Phrase("Enterprise value to 12-month free cash flow"), "x", f"{_VALUE} cash", varieties="free"
    ),
    "free_cash_flow_yield": FactSpec(
        Phrase("Free cash flow yield"), "%", "cash price capitalisation", _YEAR, varieties="free"
    ),
    "dividend_yield": FactSpec(Phrase("Dividend yield"), "%", "dividend price", _YEAR),
    "cash_conversion": FactSpec(
        Phrase("12-month operating cash flow as a share of net income"), "%", "cash profit", _YEAR
    ),
    "net_income_ttm_usual": FactSpec(
        Phrase("12-month net income without the one-offs, calculated"), MONEY, "profit tax", _YEAR
    ),
    "pe_ratio_usual": FactSpec(
        Phrase("Price to 12-month earnings without the one-offs, calculated"), "x", f"{_VALUE} profit tax"
    ),
}

MOST_ONE_OFFS = 3
ONE_OFF_MEASURES = {
    "tax_rate": (Phrase("Effective tax rate"), "tax", ""),
    "impairment": (Phrase("Impairment as a share of revenue"), "revenue impairment", ""),
    "net_margin": (Phrase("Net margin"), "margin profit", "net"),
    "operating_margin": (Phrase("Operating margin"), "operating margin", "operating"),
}
"""A one-off shows in one of these percentages. Each has a name, its subjects and its variety."""


def _one_off_specs(number: int) -> Iterator[tuple[str, FactSpec]]:
    """Yield the facts that can show a one-off. Number 1 is the newest."""
    for key, (name, subjects, variety) in ONE_OFF_MEASURES.items():
        actual = Phrase("{measure} in the period of one-off {number}", measure=name, number=number)
        usual = Phrase("{measure} that is usual, beside one-off {number}", measure=name, number=number)
        yield f"one_off_{number}_{key}", FactSpec(actual, "%", subjects, varieties=variety)
        yield f"one_off_{number}_usual_{key}", FactSpec(usual, "%", subjects, varieties=variety)
    effect = Phrase("Effect of one-off {number} on net income, calculated", number=number)
    yield f"one_off_{number}_effect", FactSpec(effect, MONEY, "profit tax impairment", change=True)


MULTIPLES = (
    "pe_ratio",
    "ps_ratio",
    "pb_ratio",
    "ev_to_sales",
    "ev_to_ebit",
    "ev_to_ebitda",
    "ev_to_free_cash_flow",
)


def _own_past_specs(key: str) -> Iterator[tuple[str, FactSpec]]:
    """Yield the facts that place a multiple in the stock's own past."""
    spec = (_FUNDAMENTAL | _RATIOS)[key]
    level = replace(spec, subjects=f"{spec.subjects} level")
    yield f"{key}_median", replace(level, name=Phrase("{multiple}: its own past median", multiple=spec.name))
    yield f"{key}_low", replace(level, name=Phrase("{multiple}: its own past low", multiple=spec.name))
    yield f"{key}_high", replace(level, name=Phrase("{multiple}: its own past high", multiple=spec.name))
    place = Phrase("{multiple}: the share of its own past that was lower", multiple=spec.name)
    yield f"{key}_percentile", replace(level, name=place, unit="%")


_FURTHER = {
    **_RATIOS,
    **{key: spec for number in range(1, MOST_ONE_OFFS + 1) for key, spec in _one_off_specs(number)},
    **{key: spec for name in MULTIPLES for key, spec in _own_past_specs(name)},
    "own_past_months": FactSpec(Phrase("Month-ends in the multiples' own past"), "count", ""),
}
FURTHER_FACTS = frozenset(_FURTHER)
"""These fundamental facts follow all the others in the evidence. A backtest's short prompts do without them."""
STATED = ("revenue", "operating_income", "net_income", "eps")
"""These are the metrics that `extract` reads from stories."""
_NEWS = {
    "news_count": FactSpec(Phrase("Stories this week"), "count", "", _WEEK),
    "news_tone": FactSpec(Phrase("Mean tone of the stories"), "", "tone", _WEEK),
    "score_news": FactSpec(Phrase("News score"), "", ""),
}
_SENTIMENT = {
    "post_count": FactSpec(Phrase("Posts this week"), "count", "", _WEEK),
    "bullish_posts": FactSpec(Phrase("Bullish posts"), "count", "", _WEEK),
    "bearish_posts": FactSpec(Phrase("Bearish posts"), "count", "", _WEEK),
    "post_lean": FactSpec(Phrase("Mean lean of the posts"), "", "tone", _WEEK),
    "score_sentiment": FactSpec(Phrase("Sentiment score"), "", ""),
}
_PLAN = {
    "entry": FactSpec(Phrase("Proposed entry"), MONEY, "price level"),
    "stop": FactSpec(Phrase("Proposed stop"), MONEY, "price level"),
    "target": FactSpec(Phrase("Proposed target"), MONEY, "price target level"),
}
_PORTFOLIO = {
    "position_weight": FactSpec(Phrase("The position's share of the portfolio"), "%", ""),
    "position_gain": FactSpec(Phrase("The position's gain on its cost"), "%", "", change=True),
    "horizon": FactSpec(Phrase("The investor's horizon, in sessions"), "count", ""),
}
OUTCOME_IDS = ("outcome_1", "outcome_2", "outcome_3")
"""These are the ids of earlier decisions' outcomes, the newest first."""
_MEMORY = dict.fromkeys(
    OUTCOME_IDS,
    FactSpec(Phrase("Return beyond the market after an earlier decision"), "%", "", change=True),
)
_TOPICS: dict[Topic, dict[str, FactSpec]] = {
    "technical": _TECHNICAL,
    "fundamental": _FUNDAMENTAL | _FURTHER,
    "news": _NEWS,
    "sentiment": _SENTIMENT,
    "plan": _PLAN,
    "portfolio": _PORTFOLIO,
    "memory": _MEMORY,
}
CATALOG = {key: spec for specs in _TOPICS.values() for key, spec in specs.items()}
_TOPIC_OF = {key: topic for topic, specs in _TOPICS.items() for key in specs}


def fact_name(key: str, lang: str) -> str:
    """Return a fact's name in the reader's language."""
    return translate(CATALOG[key].name, lang)


def topic_of(key: str) -> Topic:
    """Return the part of the evidence that a fact belongs to."""
    return _TOPIC_OF[key]


def make_fact(
    key: str,
    value: float,
    *,
    end: date,
    source: str,
    known_at: datetime,
    start: date | None = None,
    currency: str = "",
    assumed: bool = False,
) -> Fact:
    """Return a fact with the name, unit and topic that the catalogue gives its id."""
    spec = CATALOG[key]
    return Fact(
        id=key,
        label=str(spec.name),
        value=float(f"{value:.13g}") + 0.0,  # no float dust, and no negative zero
        unit=currency if spec.unit == MONEY else spec.unit,
        period=f"{start}/{end}" if start else str(end),
        source=source,
        known_at=known_at,
        topic=_TOPIC_OF[key],
        assumed=assumed,
    )
