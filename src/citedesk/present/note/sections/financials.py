"""This module writes the section on a company's results, cash flow and balance sheet."""

from collections.abc import Sequence

from citedesk.i18n import Phrase
from citedesk.present.labels import describe_gap
from citedesk.present.note.sections.cash_findings import cash_findings, lender_findings
from citedesk.present.note.sections.company_gaps import command_for, gap_coded
from citedesk.present.note.sections.financial_tables import period_chart, period_table, shown_rows
from citedesk.present.note.sections.flag_warnings import flag_warnings
from citedesk.present.note.sections.result_findings import growth_findings, profit_findings
from citedesk.present.note.sections.statement_periods import Accounts, Periods
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Block, Heading, Paragraph, Text

_RESULTS = (
    "revenue",
    "revenue_growth",
    "gross_margin",
    "operating_margin",
    "net_income",
    "eps_diluted",
    "eps_growth",
)
_LENDERS_RESULTS = (
    *("revenue", "revenue_growth", "net_interest_income", "premiums_earned"),
    *("net_income", "net_margin", "eps_diluted", "eps_growth"),
)
_CASH = (
    *("operating_cash_flow", "capex", "free_cash_flow", "buybacks", "dividends_paid"),
    *("cash_and_investments", "debt", "shares_diluted"),
)
_LENDERS_CAPITAL = ("buybacks", "dividends_paid", "deposits", "equity", "shares_diluted")
_FEWEST_ROWS = 3


def financials(note: NoteWriter, accounts: Accounts) -> list[Block]:
    """Return the results, the cash flow and the balance sheet, the warnings about them, and the analyst's reading."""
    analyst = note.said_by("fundamental")
    reading = [note.paragraph(note.point(point)) for point in analyst.points] if analyst else []
    prose = _Prose(note, reading)
    blocks = [*_doubts(note), *_results(note, accounts, prose), *_cash(note, accounts, prose)]
    blocks += _missing(note, accounts)
    if reading:
        blocks += [Heading(text=note.words(Phrase("The fundamental analyst's reading"))), *reading]
    return blocks


class _Prose:
    """This makes paragraphs of code's findings, without those whose figures a model's analyst gives as well."""

    def __init__(self, note: NoteWriter, reading: Sequence[Paragraph]) -> None:
        self._note = note
        self._said = {figure for paragraph in reading for figure in self._figures_in(paragraph.text)}

    def paragraph(self, findings: Sequence[str]) -> list[Block]:
        """Return one paragraph of the findings that are left, if any are."""
        kept = [one for one in findings if one and not self._said & self._figures_in(self._note.text(one))]
        return [self._note.paragraph(*kept)] if kept else []

    def _figures_in(self, text: Text) -> set[tuple[float, str]]:
        """A fact and a table's cell can be one figure under two ids, so figures are told by value."""
        figures = (self._note.ledger.figures[span.figure] for span in text if span.figure)
        return {(figure.value, figure.unit) for figure in figures}


def _doubts(note: NoteWriter) -> list[Block]:
    """Warn that the statements are old, or contradict themselves."""
    found = (gap_coded(note, code) for code in ("old_statements", "margin_over_100", "net_margin_over_100"))
    return [Paragraph(text=note.text(describe_gap(gap, note.lang)), style="warning") for gap in found if gap]


def _results(note: NoteWriter, accounts: Accounts, prose: _Prose) -> list[Block]:
    latest = accounts.latest
    rows: tuple[str, ...] = _LENDERS_RESULTS if accounts.is_lender else _RESULTS
    if "operating_margin" not in shown_rows(note, latest, rows):
        rows = tuple("net_margin" if row == "operating_margin" else row for row in rows)
    title = Phrase("Revenue by fiscal year") if latest.are_years else Phrase("Revenue by quarter")
    blocks: list[Block] = [
        Heading(text=note.words(Phrase("Growth and margins"))),
        *prose.paragraph(growth_findings(note, accounts)),
        *prose.paragraph(profit_findings(note, accounts)),
        *flag_warnings(note, "one_off"),
        *period_chart(note, latest, "revenue", title, ["revenue"]),
    ]
    for periods in filter(None, (accounts.quarters, accounts.years)):
        title = Phrase("Results by fiscal year") if periods.are_years else Phrase("Results by quarter")
        if shown := shown_rows(note, periods, rows):
            blocks.append(period_table(note, periods, "results", title, shown))
    return blocks


def _cash(note: NoteWriter, accounts: Accounts, prose: _Prose) -> list[Block]:
    findings = lender_findings(note, accounts) if accounts.is_lender else cash_findings(note, accounts)
    blocks = [*prose.paragraph(findings), *flag_warnings(note, "profit_without_cash", "dilution")]
    blocks += _cash_chart(note, accounts)
    for periods in filter(None, (accounts.quarters, accounts.years)):
        shown = shown_rows(note, periods, _LENDERS_CAPITAL if accounts.is_lender else _CASH)
        if len(shown) < _FEWEST_ROWS and not accounts.is_lender:
            shown = shown_rows(note, periods, (*_CASH[:-1], "equity", _CASH[-1]))
        if shown:
            blocks.append(period_table(note, periods, "cash", _cash_title(accounts, periods), shown))
    heading = Phrase("Capital and returns") if accounts.is_lender else Phrase("Cash flow and balance sheet")
    return [Heading(text=note.words(heading)), *blocks] if blocks else []


def _cash_title(accounts: Accounts, periods: Periods) -> str:
    if accounts.is_lender:
        return Phrase("Capital by fiscal year") if periods.are_years else Phrase("Capital by quarter")
    return (
        Phrase("Cash and capital by fiscal year")
        if periods.are_years
        else Phrase("Cash and capital by quarter")
    )


def _cash_chart(note: NoteWriter, accounts: Accounts) -> Sequence[Block]:
    """Draw profit beside free cash flow, by years if they are known, since those have no seasons."""
    for periods in filter(None, (accounts.years, accounts.quarters)):
        title = Phrase("Net income and free cash flow")
        charts = period_chart(note, periods, "free_cash_flow", title, ["net_income", "free_cash_flow"])
        if charts and len(charts[0].bars) == 2:
            return charts
    return []


def _missing(note: NoteWriter, accounts: Accounts) -> list[Block]:
    """Name what the statements lack of the parts above."""
    known = {row for periods in (accounts.quarters, accounts.years) if periods for row in periods.rows}
    sentences: list[str] = []
    if accounts.years is None:
        sentences.append(
            Phrase("No fiscal year's statements were known, so the record is only these quarters.")
        )
    if accounts.quarters is None:
        sentences.append(Phrase("No quarter's statements were known."))
    elif accounts.quarters.has_a_break():
        sentences.append(Phrase("The run of quarters has a gap in it."))
    if not accounts.is_lender and "free_cash_flow" not in known:
        sentences.append(Phrase("The statements known do not give free cash flow."))
    if not accounts.is_lender and not {"debt", "cash_and_investments"} & known:
        sentences.append(Phrase("Cash and debt are not known."))
    return [note.gap(Phrase.joined(" ", sentences), command_for(note, "statements"))] if sentences else []
