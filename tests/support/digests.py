"""These helpers build a digest's records by hand, for tests of how one is shown."""

from datetime import UTC, date, datetime

from citedesk.i18n import Phrase
from citedesk.records.digest import Digest, DigestStock, Reason, ReasonSource


def reason(text="It fell 17.8% on 13 May.", code="large_move", sources=()):
    phrase = text if isinstance(text, Phrase) else Phrase.joined("", [text])
    return Reason(code=code, text=str(phrase), wording=phrase.stored, urgency=5, sources=list(sources))


def story(title="Chief executive steps down", url="https://news.example/a", publisher="The Wire"):
    return ReasonSource(kind="story", title=title, url=url, publisher=publisher)


def stock(ticker="UNH", **fields):
    usual = {
        "name": "United Health",
        "reasons": [reason(sources=[story()])],
        "close": 291.91,
        "currency": "USD",
        "period_return": -23.3,
        "market_return": 5.3,
        "closes": [500, 520, 480, 420, 400, 380.6, 378, 311, 308, 274, 291.91],
        "rule": "hold",
    }
    return DigestStock(ticker=ticker, **(usual | fields))


def digest(stocks=(), quiet=("KO", "PEP"), **fields):
    usual = {
        "run_id": "20250516-0123456789",
        "outcome": "published",
        "subject": "tickers",
        "as_of": date(2025, 5, 16),
        "cutoff": datetime(2025, 5, 16, 20, tzinfo=UTC),
        "since": datetime(2025, 5, 9, 20, tzinfo=UTC),
    }
    return Digest(stocks=list(stocks), quiet=[DigestStock(ticker=one) for one in quiet], **(usual | fields))
