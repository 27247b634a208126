"""This module warns of one-offs, of profit without cash and of dilution, and adds the facts that show them."""

from citedesk.catalog import MOST_ONE_OFFS
from citedesk.evidence.conflicts import doubts_revenue
from citedesk.evidence.measures import Measure, difference, multiple, percent
from citedesk.evidence.one_offs import OneOff, find_one_offs
from citedesk.evidence.statements import Statements
from citedesk.evidence.valuation import priced
from citedesk.evidence.worksheet import Worksheet
from citedesk.i18n import Phrase
from citedesk.records.exhibits import Flag, FlagCode, OneOffCause
from citedesk.signals.periods import YEAR_DAYS, same_day, span_of

_LEAST_CONVERSION = 60
"""Profit is without cash when twelve months' operating cash flow is under this percentage of it."""
_LEAST_SHORTFALL = 0.02
"""The shortfall must also be this share of revenue, since any cash flow is far from a profit near zero."""
_DILUTION = 5


def add_flags(sheet: Worksheet, statements: Statements, close: Measure) -> list[Flag]:
    """Return the company's flags, and add to the worksheet the facts that they cite."""
    one_offs = [] if doubts_revenue(sheet) else _one_off_flags(sheet, statements, close)
    return [*one_offs, *filter(None, (_profit_without_cash(sheet), _dilution(sheet)))]


def _one_off_flags(sheet: Worksheet, statements: Statements, close: Measure) -> list[Flag]:
    found = find_one_offs(statements)
    largest = sorted(found, key=lambda one_off: -one_off.size)[:MOST_ONE_OFFS]
    numbered = dict(enumerate((one_off for one_off in found if one_off in largest), 1))
    cited = {number: _add_facts(sheet, number, one_off) for number, one_off in numbered.items()}
    year = sheet.measures.get("net_income_ttm")
    inside = [n for n, one_off in numbered.items() if year and year.start < one_off.actual.end <= year.end]
    effects = [f"one_off_{number}_effect" for number in inside if numbered[number].effect]
    if effects:
        sheet.derive("net_income_ttm_usual", difference, "net_income_ttm", *effects)
        usual_pe = priced(multiple, close)
        sheet.derive(
            "pe_ratio_usual", usual_pe, "market_cap", "net_income_ttm_usual", otherwise="loss_making"
        )

    flags = []
    for number, one_off in numbered.items():
        sentences, facts = [_describe(one_off)], cited[number]
        if one_off.cause == "margin" and same_day(one_off.actual.end, statements.newest):
            sentences.append(Phrase("It is the newest period, so it may be the start of a lasting change."))
        if number in inside:
            sentences.append(
                _bearing_on_pe(
                    sheet,
                    adjusted=one_off.effect is not None,
                    at_usual_rate=len(effects) == 1 and bool(one_off.usual),
                )
            )
            shown = ["pe_ratio", "net_income_ttm_usual", "pe_ratio_usual"] if one_off.effect else ["pe_ratio"]
            facts += [key for key in shown if key in sheet.measures]
        elif (statements.newest - one_off.actual.end).days in YEAR_DAYS:
            sentences.append(Phrase("The latest growth in profit is measured from that period."))
        flags.append(_flag("one_off", one_off.actual, Phrase.joined(" ", sentences), facts, one_off.cause))
    return flags


def _add_facts(sheet: Worksheet, number: int, one_off: OneOff) -> list[str]:
    """Add a one-off's figures under its number, and return their ids."""
    prefix = f"one_off_{number}"
    figures = {
        f"{prefix}_{one_off.measure}": one_off.actual,
        f"{prefix}_usual_{one_off.measure}": one_off.usual,
        f"{prefix}_effect": one_off.effect,
    }
    named = {figure: figure.named(key) for key, figure in figures.items() if figure}

    def with_ids(figure: Measure) -> Measure:
        """The figures are each other's operands, and had no ids until now."""
        return named.get(figure, figure)._replace(operands=tuple(map(with_ids, figure.operands)))

    for figure, renamed in named.items():
        sheet.put(renamed.id, with_ids(figure))
    return [key for key in figures if key in sheet.measures]


def _describe(one_off: OneOff) -> Phrase:
    actual, usual = one_off.actual, one_off.usual
    if span_of(actual.start, actual.end) == "year":
        period = Phrase("the year to {day}", day=actual.end)
    else:
        period = Phrase("the quarter to {day}", day=actual.end)
    if usual is None:
        return Phrase(
            "In {period}, an impairment took {actual:.1f}% of revenue.", period=period, actual=actual.value
        )
    values = {"period": period, "actual": actual.value, "usual": usual.value}
    if one_off.cause == "tax":
        return Phrase("In {period}, the tax rate was {actual:.1f}%, against a usual {usual:.1f}%.", **values)
    if one_off.cause == "non_operating":
        return Phrase(
            "In {period}, tax or items outside operations put the net margin at {actual:.1f}%, where that operating "
            "income would usually leave {usual:.1f}%.",
            **values,
        )
    name = (
        Phrase("the operating margin") if one_off.measure == "operating_margin" else Phrase("the net margin")
    )
    return Phrase(
        "In {period}, {margin} was {actual:.1f}%, against a usual {usual:.1f}%. The figures alone do not show "
        "whether that will recur.",
        margin=name,
        **values,
    )


def _bearing_on_pe(sheet: Worksheet, *, adjusted: bool, at_usual_rate: bool) -> Phrase:
    """Say that a one-off is inside the twelve months, and what the P/E would be without it."""
    reported, usual = sheet.measures.get("pe_ratio"), sheet.measures.get("pe_ratio_usual")
    if reported is None:
        return Phrase("That period is inside the twelve-month net income.")
    if usual is None or not adjusted:
        return Phrase("That period is inside the twelve-month P/E of {pe:.1f}x.", pe=reported.value)
    values = {"pe": reported.value, "usual": usual.value}
    if at_usual_rate:
        return Phrase(
            "That period is inside the twelve-month P/E of {pe:.1f}x. Calculated at the usual rate, the P/E is "
            "{usual:.1f}x.",
            **values,
        )
    return Phrase(
        "That period is inside the twelve-month P/E of {pe:.1f}x. Calculated without the one-offs, "
        "the P/E is {usual:.1f}x.",
        **values,
    )


def _profit_without_cash(sheet: Worksheet) -> Flag | None:
    """Hold twelve months' cash flow against profit. Whole years have no seasons, and a lender has no such total."""
    cash, profit, revenue = map(
        sheet.measures.get, ("operating_cash_flow_ttm", "net_income_ttm", "revenue_ttm")
    )
    if cash is None or profit is None or not same_day(cash.end, profit.end):
        return None
    conversion = percent(cash, profit)
    if conversion is None or conversion.value >= _LEAST_CONVERSION:
        return None
    if revenue and profit.value - cash.value < _LEAST_SHORTFALL * revenue.value:
        return None
    sheet.put("cash_conversion", conversion)
    if cash.value < 0:
        message = Phrase(
            "In the twelve months to {day}, it reported a profit while operations used cash.", day=cash.end
        )
    else:
        message = Phrase(
            "In the twelve months to {day}, operating cash flow was only {share:.1f}% of net income.",
            day=cash.end,
            share=conversion.value,
        )
    return _flag("profit_without_cash", cash, message, ["cash_conversion", cash.id, profit.id])


def _dilution(sheet: Worksheet) -> Flag | None:
    change = sheet.measures.get("share_count_change")
    if change is None or change.value < _DILUTION:
        return None
    message = Phrase(
        "The diluted share count rose {change:.1f}% in the year to {day}, apart from any split.",
        change=change.value,
        day=change.end,
    )
    return _flag("dilution", change, message, [change.id])


def _flag(
    code: FlagCode, about: Measure, message: Phrase, facts: list[str], cause: OneOffCause | None = None
) -> Flag:
    return Flag(
        code=code, cause=cause, period=about.period, message=str(message), facts=facts, phrase=message.stored
    )
