"""This module checks a text by code alone. It calls no model, and journals nothing."""

from collections.abc import Sequence

from citedesk.checker import Item
from citedesk.errors import CitedeskError
from citedesk.evidence.audit import Grounds, StockSources
from citedesk.flows.check.inputs import read_sources, read_text
from citedesk.market.cutoff import When
from citedesk.market.schema import DOCUMENTS, STATEMENTS
from citedesk.records.checks import Sources, TextCheck, TextOrFile
from citedesk.runtime.context import Runtime
from citedesk.runtime.evidence import evidence_from, gatherers_for
from citedesk.settings.workspace import Settings


def check_by_code(
    runtime: Runtime,
    settings: Settings,
    text: TextOrFile,
    source: Sources | None,
    ticker: str | None,
    as_of: When,
) -> tuple[TextCheck, Grounds]:
    """Check a text against its sources, a stock's data, or both. Return the result, and what it rests on."""
    if source is None and ticker is None:
        raise CitedeskError(
            "bad_option", "Say what to check it against: --source FILE, --ticker TICKER, or both."
        )
    reading, sources = read_text(text), [] if source is None else read_sources(source)
    notes = [note for one in (reading, *sources) for note in one.notes]
    notes += [f"{one.name} is empty." for one in (reading, *sources) if not one.text.strip()]
    items = [item for one in sources for item in one.items()]
    if ticker is None:
        grounds = Grounds(items)
        result = grounds.check(reading.text)
    else:
        stock = _stock_sources(runtime, settings, ticker, as_of, items, notes)
        result = stock.check(reading.text)
        grounds = stock.grounds
    checked = TextCheck(
        **dict(result),
        text=reading.text,
        extracted_text=reading.text if reading.is_extracted else None,
        page_starts=reading.page_starts,
        notes=notes,
    )
    return checked, grounds


def _stock_sources(
    runtime: Runtime, settings: Settings, ticker: str, as_of: When, given: Sequence[Item], notes: list[str]
) -> StockSources:
    (gatherer,) = gatherers_for(runtime.present(), [ticker], as_of, settings)
    view = gatherer.view
    company = view.owner(ticker)
    if not view.find(ticker) and any(
        company.id in view.first_known(kind) for kind in (STATEMENTS, DOCUMENTS)
    ):
        notes.append(
            f"{view.symbol(company)} has no prices by that date, so no price or multiple can be supported."
        )
        return StockSources(view, company, None, given)
    evidence = evidence_from(gatherer, ticker, settings)
    return StockSources(view, view.company(ticker), evidence, given)
