"""This module turns the exhibits' cells into a note's figures, each with a label that stands without its table."""

import re
from collections.abc import Iterator
from datetime import date

from citedesk.catalog import CATALOG
from citedesk.evidence.arithmetic import operands_in
from citedesk.evidence.comparing import COMPARED
from citedesk.evidence.exhibits.periods import ROWS
from citedesk.evidence.exhibits.table import slugs_of
from citedesk.evidence.own_past import comparable_today
from citedesk.i18n import Phrase, restore_phrase, translate
from citedesk.market.statement_items import BALANCE_SHEET
from citedesk.records.evidence import Evidence
from citedesk.records.exhibits import Exhibit, ExhibitCell
from citedesk.records.note import Figure, Series
from citedesk.text.formatting import format_day

_DATED_ID = re.compile(r"(?P<item>.+)_(?P<span>[qydp])(?P<end>\d{8})(?P<rest>_\w+)?")
_ITEMS = {
    **ROWS,
    "gross_profit": Phrase("Gross profit"),
    "pretax_income": Phrase("Income before tax"),
    "income_tax": Phrase("Income tax"),
    "impairment": Phrase("Impairment"),
    "depreciation": Phrase("Depreciation and amortisation"),
    "cash": Phrase("Cash and equivalents"),
    "short_term_investments": Phrase("Short-term investments"),
    "tax_rate_usual_beside": Phrase("Usual tax rate, to set beside a one-off"),
    "kept_usual_beside": Phrase(
        "Usual share of operating income left as net income, to set beside a one-off"
    ),
    "below_line_usual_beside": Phrase(
        "Usual amount between operating and net income, to set beside a one-off"
    ),
}
"""These name the items whose ids hold a period."""
_MEASURES = {
    **{key: spec.name for key, spec in CATALOG.items()},
    **COMPARED,
    "dividends_per_share_ttm": Phrase("12-month dividends per share"),
}
_DERIVATIONS = {
    "less the quarters before": Phrase("derived as the year to date less the quarters before"),
    "less the quarter after": Phrase("derived as the year to date less the quarter after"),
    "plus the three quarters before": Phrase("derived as the sum of four quarters"),
    "plus last year, less its same months": Phrase(
        "derived as the year to date plus last year, less last year's same months"
    ),
    "revenue less cost of revenue": Phrase("derived as revenue less cost of revenue"),
    "operating cash flow less capex": Phrase("derived as operating cash flow less capital expenditure"),
    "short-term plus long-term debt": Phrase("derived as short-term plus long-term debt"),
    "adjusted for splits": Phrase("adjusted for splits"),
    "against the median of other periods": Phrase("against the median of other periods"),
}
"""The financial history adds these words to the source of a figure that it worked out."""
_DERIVATION = re.compile("|".join(_DERIVATIONS))
_COUNTED = re.compile(
    r"the median of (\d+) other periods|the median of (\d+) peers|(\d+) month-ends, each as known then"
)


def exhibit_figures(evidence: Evidence, lang: str) -> dict[str, Figure]:
    """Return every cell and operand of the exhibits as a fact or a calculation."""
    labels = _Labels(evidence, lang)
    figures = {}
    for exhibit in evidence.exhibits:
        for cell, label in labels.of(exhibit):
            origin = exhibit.origin_of(cell)
            source = source_in_words(origin.source, lang)
            if origin.assumed:
                source = translate(Phrase("{source}, with an assumed filing date", source=source), lang)
            figures[cell.id] = Figure(
                id=cell.id,
                kind="calculation" if cell.formula else "fact",
                label=translate(label, lang),
                value=cell.value,
                unit=cell.unit,
                period=origin.period,
                source=source,
                known_at=origin.known_at,
                formula=cell.formula,
                operands=operands_in(cell.formula) if cell.formula else [],
            )
    return figures


def exhibit_series(evidence: Evidence, lang: str) -> dict[str, Series]:
    """Return each multiple's earlier month-ends (`pe_ratio_past`), and the same up to today (`pe_ratio_path`)."""
    series = {
        key: Series(
            label=translate(CATALOG[key.removesuffix("_past")].name, lang),
            unit=evidence.facts[key.removesuffix("_past")].unit,
            source=translate(Phrase("month-ends, each as known then"), lang),
            values={date.fromisoformat(day): value for day, value in sorted(values.items())},
        )
        for exhibit in evidence.exhibits
        for key, values in exhibit.series.items()
    }
    for key, past in list(series.items()):
        multiple = key.removesuffix("_past")
        today = evidence.facts[comparable_today(multiple, evidence.facts)]
        series[f"{multiple}_path"] = past.model_copy(
            update={"values": past.values | {today.period_end: today.value}}
        )
    return series


def exhibit_named(evidence: Evidence, key: str) -> Exhibit | None:
    """Return the exhibit with this id, if the evidence has it."""
    return next((exhibit for exhibit in evidence.exhibits if exhibit.id == key), None)


def words_of(exhibit: Exhibit, english: str) -> Phrase:
    """Return one of an exhibit's titles, labels or notes as a phrase that can be translated."""
    return restore_phrase(english, exhibit.phrases)


def period_in_words(period: str, lang: str) -> Phrase:
    """Name a quarter or a year that is given as an interval `start/end`."""
    start, _, end = period.partition("/")
    last = date.fromisoformat(end or start)
    if (last - date.fromisoformat(start)).days > 300:
        return Phrase("the year to {day}", day=format_day(last, lang))
    return Phrase("the quarter to {day}", day=format_day(last, lang))


def source_in_words(source: str, lang: str) -> str:
    """Return a source in the reader's language, in which a derived figure says how it was derived."""

    def counted(found: re.Match[str]) -> str:
        if found[1]:
            return translate(Phrase("the median of {count} other periods", count=found[1]), lang)
        if found[2]:
            return translate(Phrase("the median of {count} peers", count=found[2]), lang)
        return translate(Phrase("{count} month-ends, each as known then", count=found[3]), lang)

    explained = _DERIVATION.sub(lambda found: translate(_DERIVATIONS[found[0]], lang), source)
    return _COUNTED.sub(counted, explained)


class _Labels:
    """This names the figures of one stock's exhibits."""

    def __init__(self, evidence: Evidence, lang: str) -> None:
        self._lang = lang
        peers = exhibit_named(evidence, "peers")
        tickers = [row.label for row in peers.rows] if peers else []
        self._tickers = {slug: ticker for ticker, slug in slugs_of(tickers).items()}

    def of(self, exhibit: Exhibit) -> Iterator[tuple[ExhibitCell, str]]:
        """Yield an exhibit's cells and operands, each with its label."""
        in_rows = {}
        for row in exhibit.rows:
            for column, cell in zip(exhibit.columns, row.cells, strict=True):
                if cell and exhibit.id in ("quarters", "years"):
                    yield cell, self._from_id(cell.id)
                elif cell and exhibit.id.startswith("by_"):  # a part's name is the company's own word
                    label = Phrase.joined(" · ", [row.label, words_of(exhibit, column)])
                    in_rows[_without_period(cell.id)] = label
                    yield cell, self._with_period(label, cell.id)
                elif cell:
                    yield (
                        cell,
                        Phrase.joined(" · ", [words_of(exhibit, row.label), words_of(exhibit, column)]),
                    )
        for cell in exhibit.operands:
            same_part = in_rows.get(_without_period(cell.id))
            yield cell, self._with_period(same_part, cell.id) if same_part else self._from_id(cell.id)

    def _from_id(self, key: str) -> str:
        """Name a figure by its id, such as `gross_profit_q20250329` or `equity_of_msft`."""
        own, _, slug = key.partition("_of_")
        if slug:
            return Phrase.joined(" · ", [self._tickers.get(slug, slug.upper()), self._from_id(own)])
        dated = _DATED_ID.fullmatch(key)
        item = dated["item"] if dated else key
        name = _ITEMS.get(item) if dated else None
        return self._with_period(name or _MEASURES.get(item) or item.replace("_", " ").capitalize(), key)

    def _with_period(self, name: str, key: str) -> str:
        dated = _DATED_ID.fullmatch(key)
        if dated is None:
            return name
        day = format_day(date.fromisoformat(dated["end"]), self._lang)
        if dated["item"] in (*BALANCE_SHEET, "cash_and_investments", "book_value_per_share"):
            return Phrase.joined(", ", [name, day])
        if dated["span"] == "q":
            return Phrase("{name}, quarter to {day}", name=name, day=day)
        if dated["span"] == "y":
            return Phrase("{name}, year to {day}", name=name, day=day)
        return Phrase.joined(", ", [name, day])


def _without_period(key: str) -> str:
    dated = _DATED_ID.fullmatch(key)
    return dated["item"] + (dated["rest"] or "") if dated else key
