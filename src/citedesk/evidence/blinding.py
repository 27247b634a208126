"""This module removes from evidence whatever says outright which stock it is, or when."""

import re
from collections.abc import Iterable

from citedesk.catalog import CATALOG, MONEY
from citedesk.market.identity import Company
from citedesk.market.statement_items import SHARE_COUNTS
from citedesk.records.evidence import Evidence, Fact
from citedesk.text.periods import MONTHS

NAME, NUMBER, DATE = "X", "#", "(date)"
_LEGAL_FORMS = frozenset(
    "inc corp corporation co company companie group holding ltd plc sa nv ag com".split()
)
"""These end companies' names. Like every word here, they are written without a last s."""
_COMMON_CAPITALS = frozenset("AI CEO CFO EPS ETF GDP IPO US".split())
_WORDS_THAT_ARE_TICKERS = frozenset("a it on all so are now".split())
_WORD = re.compile(r"https?://\S+|\w+\.(?:com|org|net)\S*|[$@#][A-Za-z][\w.]*|[^\W\d_][\w&]*")
_MONTH = "|".join(sorted(MONTHS, key=len, reverse=True))
_DATES = re.compile(rf"\b(?:(?=[A-Z])(?i:{_MONTH})|(?<=de )(?:{_MONTH}))\b\.?|\b\d{{4}}-\d\d-\d\d\b")
_NUMBERS = re.compile(r"(?>\d+(?:[.,]\d+)*)(?!\s?(?:%|percent|por ciento))")


class Blinder:
    """A blinder masks names, symbols, dates and levels, so that a model cannot recall what came next."""

    def __init__(self, companies: Iterable[Company]) -> None:
        """`companies` are all those whose names a story might give."""
        self._symbols, self._names = set[str](), set[str]()
        for company in companies:
            self._symbols |= {
                part for t in company.tenures for part in re.findall(r"^\w+", t.symbol.lstrip("^"))
            }
            self._names |= _name_words(company.name, *(tenure.name for tenure in company.tenures))

    def blind(self, evidence: Evidence) -> Evidence:
        """Return the evidence masked. Whatever could not be masked is dropped: the economy, the market's news,
        events, exhibits and documents.
        """
        own = _name_words(evidence.name) | ({evidence.ticker.lower()} - _WORDS_THAT_ARE_TICKERS)
        proper = (
            self._names
            | _LEGAL_FORMS
            | _proper_nouns(text for story in evidence.news for text in (story.headline, story.lead))
        )

        def word(found: re.Match[str]) -> str:
            text, plain = found[0], _plain(found[0])
            named = plain in own or (text != text.lower() and plain in proper)
            within = any(len(name) > 4 and name in plain for name in own)
            coined = not text.isalpha() or (re.search(r"\w[A-Z]", text) and text not in _COMMON_CAPITALS)
            return NAME if named or within or coined or text in self._symbols else text

        def masked(text: str) -> str:
            text = _NUMBERS.sub(NUMBER, _WORD.sub(word, _DATES.sub(DATE, text)))
            return re.sub(rf"\b{NAME}(?: {NAME}\b)+", NAME, text)

        gaps = [gap for gap in evidence.gaps if gap.code != "unknown_peers"]
        changes = {
            "blind": True,
            "ticker": NAME,
            "name": None,
            "facts": _rescaled(evidence.facts),
            "market_news": [],
            "events": [],
            "exhibits": [],
            "latest_story_at": None,
            "passages": [],
            "surroundings": {},
            "focus": None,
            "market": None,
            "past_closes": {},
            "report_days": [],
            "risk_changes": None,
            "flags": [],
            "news": [
                story.model_copy(
                    update={
                        "headline": masked(story.headline),
                        "lead": masked(story.lead),
                        "publisher": None,
                        "url": None,
                    }
                )
                for story in evidence.news
            ],
            "posts": [post.model_copy(update={"text": masked(post.text)}) for post in evidence.posts],
            "gaps": [gap.model_copy(update={"message": _DATES.sub(DATE, gap.message)}) for gap in gaps],
        }
        return evidence.model_copy(update=changes)


def _rescaled(facts: dict[str, Fact]) -> dict[str, Fact]:
    """The close becomes 100, and the company's size a billion. Ratios stay true."""
    size = next(
        (abs(facts[k].value) for k in ("revenue", "revenue_ttm", "assets", "equity") if k in facts), 0
    )
    a_share, a_company = 100 / facts["close"].value, 1e9 / size if size else 0
    rescaled = {}
    for key, fact in facts.items():
        if key not in CATALOG or key in SHARE_COUNTS:
            continue
        scale = 1.0
        if CATALOG[key].per_share or (CATALOG[key].unit == MONEY and fact.topic == "technical"):
            scale = a_share
        elif CATALOG[key].unit == MONEY:
            scale = a_company
        if scale:
            unit = "USD" if CATALOG[key].unit == MONEY else fact.unit
            rescaled[key] = fact.model_copy(
                update={"value": round(fact.value * scale, 9), "unit": unit, "quote": None}
            )
    return rescaled


def _plain(word: str) -> str:
    return word.lower().removesuffix("s")


def _name_words(*names: str | None) -> set[str]:
    words = (word for name in names for word in re.findall(r"[^\W\d_]{2,}", name or ""))
    return set(map(_plain, words)) - _LEGAL_FORMS - {"the", "and", "of", "de"}


def _proper_nouns(texts: Iterable[str]) -> set[str]:
    """Return the names of people, products and places: words with a capital in mid-sentence, or after a title."""
    pattern = r"(?:(?<=[a-z,] )|(?<=C[EF]O ))[A-Z]\w+(?: [A-Z]\w+)*"
    titled = r"(?:C[EFO]O|Chief|Chair\w*|President) ([A-Z]\w+(?: [A-Z]\w+)?)"
    names = (name for text in texts for name in re.findall(titled if _in_title_case(text) else pattern, text))
    return _name_words(*names) - set(map(_plain, _COMMON_CAPITALS))


def _in_title_case(text: str) -> bool:
    return not re.search(r"\b[a-z]{5}", text)
