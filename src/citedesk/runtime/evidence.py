"""This is the one way in which a flow gets a stock's evidence."""

from collections.abc import Iterator, Mapping, Sequence

from citedesk.catalog import make_fact
from citedesk.errors import CitedeskError
from citedesk.evidence.exhibits.assembly import with_exhibits
from citedesk.evidence.gather import EvidenceGatherer
from citedesk.i18n import Phrase
from citedesk.market.asof import AsOf
from citedesk.market.cutoff import When, parse_when
from citedesk.records.evidence import Evidence
from citedesk.settings.workspace import Settings


def gatherers_for(
    market: AsOf, tickers: Sequence[str], as_of: When, settings: Settings
) -> list[EvidenceGatherer]:
    """Return a gatherer for each ticker. Those with the same cutoff get the same one, and share its ranking."""
    when = parse_when(as_of)
    cutoffs = [market.cutoff_for(ticker, when) for ticker in tickers]
    made = {
        cutoff: EvidenceGatherer(market.at(cutoff), settings, moved=moved) for cutoff, moved in set(cutoffs)
    }
    return [made[cutoff] for cutoff, _ in cutoffs]


def evidence_from(gatherer: EvidenceGatherer, ticker: str, settings: Settings) -> Evidence:
    """Gather a stock's evidence, and add the facts that come from the settings."""
    evidence = gatherer.with_events_and_passages(gatherer.evidence(ticker), settings.focus)
    evidence = with_exhibits(evidence, gatherer, settings)
    if settings.horizon is None:
        return evidence
    return with_facts(evidence, {"horizon": settings.horizon}, "your settings")


def evidence_on(market: AsOf, ticker: str, as_of: When, settings: Settings) -> Evidence:
    """Return one stock's evidence on a date."""
    (gatherer,) = gatherers_for(market, [ticker], as_of, settings)
    return evidence_from(gatherer, ticker, settings)


def evidence_for_each(
    market: AsOf, tickers: Sequence[str], as_of: When, settings: Settings
) -> Iterator[Evidence | CitedeskError]:
    """Yield each ticker's evidence, or the reason why it has none."""
    for ticker, gatherer in zip(tickers, gatherers_for(market, tickers, as_of, settings), strict=True):
        try:
            yield evidence_from(gatherer, ticker, settings)
        except CitedeskError as error:
            yield error


def with_facts(evidence: Evidence, values: Mapping[str, float], source: str) -> Evidence:
    """Add facts that the user gave, such as a position. They count as known at the cutoff."""
    facts = {
        key: make_fact(key, value, end=evidence.as_of, source=source, known_at=evidence.cutoff)
        for key, value in values.items()
    }
    return evidence.model_copy(update={"facts": evidence.facts | facts})


def universe_on(market: AsOf, as_of: When, settings: Settings) -> list[str]:
    """Return the symbols of the stocks that trade on that date, on every exchange."""
    one_each = {company.exchange: company.id for company in market.listed.values()}
    gatherers = gatherers_for(market, list(one_each.values()), as_of, settings)
    symbols = [
        symbol
        for exchange, gatherer in zip(one_each, gatherers, strict=True)
        for symbol in gatherer.universe(exchange)
    ]
    if not symbols:
        raise CitedeskError(
            "no_data",
            "No stock has a recent price on that date. Check --as-of, or fetch prices.",
            in_app=Phrase(
                "No stock has a recent price on that date. Choose another, or add prices under Add data."
            ),
        )
    return sorted(symbols)


def listed_tickers(tickers: Sequence[str] | None) -> list[str] | None:
    """Return the tickers as a list. A lone string is one ticker, and not its letters."""
    if tickers is None:
        return None
    return [tickers] if isinstance(tickers, str) else list(tickers)
