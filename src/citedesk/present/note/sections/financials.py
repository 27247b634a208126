"""This module writes the section on a company's results, cash flow and balance sheet."""

from collections.abc import Sequence

from citedesk.evidence.exhibits.periods import ROWS
from citedesk.i18n import Phrase
from citedesk.present.labels import describe_gap
from citedesk.present.note.margin_change import margin_change
from citedesk.present.note.sections.cash_findings import cash_findings, payout_findings
from citedesk.present.note.sections.company_gaps import command_for, gap_coded
from citedesk.present.note.sections.financial_tables import (
    missing_periods,
    period_chart,
    period_table,
    shown_rows,
)
from citedesk.present.note.sections.flag_warnings import flag_warnings
from citedesk.present.note.sections.lender_findings import lender_findings
from citedesk.present.note.sections.result_findings import latest_findings
from citedesk.present.note.sections.statement_periods import Accounts, Periods
from citedesk.present.note.sections.yearly_findings import yearly_findings
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Block, Heading, Paragraph, Text

_RESULTS = ("revenue", "revenue_growth", "gross_margin", "operating_margin", "net_income", "eps_diluted")
_LENDERS_RESULTS = (
    *("revenue", "revenue_growth", "net_interest_income", "premiums_earned"),
    *("net_income", "net_margin", "eps_diluted"),
)
_CASH = ("operating_cash_flow", "free_cash_flow", "cash_and_investments", "debt")
_USES_OF_CASH = ("capex", "free_cash_flow", "buybacks", "dividends_paid", "shares_diluted")
_LENDERS_CAPITAL = ("return_on_equity", "book_value_per_share", "equity", "deposits")
_LENDERS_PAYOUTS = (
    "return_on_equity",
    "book_value_per_share",
    "buybacks",
    "dividends_paid",
    "shares_diluted",
)
_FEWEST_ROWS = 2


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
    """Return the latest periods under what they show, a chart of margins, and the fiscal years under theirs."""
    latest, years, change = accounts.latest, accounts.years, margin_change(note)
    margin = change.row if change else "net_margin"
    rows: tuple[str, ...] = _LENDERS_RESULTS
    if not accounts.is_lender:
        rows = tuple(margin if row == "operating_margin" else row for row in _RESULTS)
    over_years = yearly_findings(note, years, margin) if years else []
    blocks: list[Block] = [
        Heading(text=note.words(Phrase("Growth and margins"))),
        *prose.paragraph([*latest_findings(note, accounts), *(over_years if latest.are_years else [])]),
        *flag_warnings(note, "one_off"),
        *_table(note, latest, "results", rows),
    ]
    if not accounts.is_lender:
        blocks += period_chart(note, latest, "margins", ["gross_margin", margin])
    if years and not latest.are_years:
        blocks += [*prose.paragraph(over_years), *_table(note, years, "results", rows)]
    return blocks


def _cash(note: NoteWriter, accounts: Accounts, prose: _Prose) -> list[Block]:
    """Return the cash that the latest periods brought in, and then what the fiscal years did with it."""
    latest, is_lender = accounts.latest, accounts.is_lender
    recent, yearly = (_LENDERS_CAPITAL, _LENDERS_PAYOUTS) if is_lender else (_CASH, _USES_OF_CASH)
    findings = lender_findings(note, accounts) if is_lender else cash_findings(note, accounts)
    payouts, warnings = (
        payout_findings(note, accounts),
        flag_warnings(note, "profit_without_cash", "dilution"),
    )
    years = None if latest.are_years else accounts.years
    by_quarter = _table(note, latest, "cash", recent)
    by_year = _table(note, years, "cash", yearly) if years else []
    if by_quarter and by_year:
        blocks = [*prose.paragraph(findings), *by_quarter, *prose.paragraph(payouts), *warnings, *by_year]
    else:
        both = [row for row in ROWS if row in (*recent, *yearly)]
        table = _table(note, years if years and by_year else latest, "cash", both)
        blocks = [*prose.paragraph([*findings, *payouts]), *warnings, *table]
    heading = _cash_heading(accounts)
    return [Heading(text=note.words(heading)), *blocks] if blocks else []


def _cash_heading(accounts: Accounts) -> Phrase:
    """Return a heading that names only what the statements give."""
    known = {row for periods in (accounts.quarters, accounts.years) if periods for row in periods.rows}
    if accounts.is_lender:
        return Phrase("Capital and returns") if "return_on_equity" in known else Phrase("Capital")
    if not {"operating_cash_flow", "free_cash_flow"} & known:
        return Phrase("Capital")
    return (
        Phrase("Cash flow and balance sheet")
        if {"debt", "cash_and_investments"} & known
        else Phrase("Cash flow")
    )


def _table(note: NoteWriter, periods: Periods, name: str, rows: Sequence[str]) -> list[Block]:
    """Return a table of the rows that have figures, under a title that promises no more than they give."""
    shown = shown_rows(note, periods, rows)
    if len(shown) < _FEWEST_ROWS:
        return []
    if name == "results":
        subject = Phrase("Results")
    elif "return_on_equity" in shown:
        subject = Phrase("Capital and returns")
    elif {"operating_cash_flow", "free_cash_flow"} & set(shown):
        subject = Phrase("Cash flow")
    else:
        subject = Phrase("Capital")
    return [period_table(note, periods, name, subject, shown)]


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
    else:
        sentences += missing_periods(accounts.quarters, note.lang)
    if not accounts.is_lender and "free_cash_flow" not in known:
        sentences.append(Phrase("The statements known do not give free cash flow."))
    if not accounts.is_lender and not {"debt", "cash_and_investments"} & known:
        sentences.append(Phrase("Cash and debt are not known."))
    return [note.gap(Phrase.joined(" ", sentences), command_for(note, "statements"))] if sentences else []
