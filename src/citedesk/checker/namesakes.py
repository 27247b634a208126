"""This module tells apart facts that share a subject, such as the three multiples, by the name beside a figure."""

from itertools import takewhile

from citedesk.text.mentions import Mention

_AVERAGES = "sma_50 sma_200 ema_10 vwma_20 bollinger_middle"
_BANDS = "bollinger_lower bollinger_middle bollinger_upper"


def _with_own_past(multiple: str) -> str:
    return " ".join(f"{multiple}_{part}" for part in ("median", "low", "high", "percentile"))


_FAMILIES = (
    {
        "ev/ebitda ebitda": f"ev_to_ebitda {_with_own_past('ev_to_ebitda')}",
        "ev/ebit ebit": f"ev_to_ebit {_with_own_past('ev_to_ebit')}",
        "ev/sales": f"ev_to_sales {_with_own_past('ev_to_sales')}",
        "ev/fcf": f"ev_to_free_cash_flow {_with_own_past('ev_to_free_cash_flow')}",
        "p/e pe price-to-earnings": f"pe_ratio_usual {_with_own_past('pe_ratio')}",
        "p/s price-to-sales": _with_own_past("ps_ratio"),
        "p/b price-to-book": _with_own_past("pb_ratio"),
    },
    {
        "p/e pe price-to-earnings earnings beneficio beneficios": "pe_ratio",
        "p/s price-to-sales sales revenue ventas ingresos": "ps_ratio",
        "p/b price-to-book book contable": "pb_ratio",
    },
    {"dividend dividends dividendo": "dividend", "eps earnings earned bpa beneficio": "eps_diluted"},
    {"histogram histograma": "macd_histogram", "signal señal": "macd_signal", "macd": "macd"},
    {"bullish alcistas": "bullish_posts", "bearish bajistas": "bearish_posts"},
    {"bought purchases compraron": "insider_purchases", "sold sales vendieron": "insider_sales"},
    {
        "fundamental": "score_fundamental",
        "technical técnica": "score_technical",
        "news noticias": "score_news",
        "sentiment sentimiento": "score_sentiment",
    },
    {
        "lower inferior": "bollinger_lower close low_52w",  # "closed lower at"
        "upper superior": "bollinger_upper",
        "band banda": _BANDS,
        "high máximo": "high_52w close",
        "low mínimo": "low_52w close",
        "average sma ema vwma media": _AVERAGES,
        "close closed closing price trades traded trading cierre cerró cotiza precio": "close",
    },
)
"""Each family maps the words that name a fact, the most particular first, to the facts that they can mean."""
_NAMES = {
    fact: [(frozenset(words.split()), fact in facts.split()) for words, facts in family.items()]
    for family in _FAMILIES
    for fact in " ".join(family.values()).split()
}
_LINKS = frozenset(
    "is was are were of at stands stood only just now currently ratio multiple line score bollinger moving value "
    "times x trailing es fue de del en solo línea puntuación veces".split()
)
_ALSO_AFTER = ("_ratio", "_posts")
"""These facts can be named after the figure, as in "30 times earnings" and "12 bullish posts"."""


def misnamed(claim: Mention, fact: str) -> bool:
    """Say whether the fact is given a namesake's name, and its own is nowhere else in the clause."""
    names = _NAMES.get(fact, [])
    known = _LINKS.union(*(words for words, _ in names))
    for side in (claim.before, claim.after if fact.endswith(_ALSO_AFTER) else ()):
        beside = set(takewhile(known.__contains__, side))
        if (right := next((own for words, own in names if words & beside), None)) is not None:
            elsewhere = {*claim.before, *claim.after} - beside
            return not right and not any(own and words & elsewhere for words, own in names)
    return False
