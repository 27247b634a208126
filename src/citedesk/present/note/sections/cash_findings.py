"""This module says how much of a company's profit is cash, what it pays out, and what it owes."""

from dataclasses import dataclass

from citedesk.i18n import Phrase
from citedesk.present.note.exhibit_figures import period_in_words
from citedesk.present.note.sections.statement_periods import Accounts, Periods, has_one_off
from citedesk.present.note.writing import NoteWriter

_FLOWS = ("operating_cash_flow", "capex", "free_cash_flow", "net_income", "buybacks", "dividends_paid")
_MOST_TELLING_SHARE = 3
"""An amount that is more than this many times another says only that the other is small."""
_HEAVY_CAPEX = 0.5
_HIGHEST_TELLING_LEVERAGE = 15
_FLAT_SHARE_COUNT = 0.5


@dataclass(frozen=True)
class _Year:
    """These are the ids of one year's flows, by item, with the words for that year."""

    name: Phrase
    ids: dict[str, str]


def cash_findings(note: NoteWriter, accounts: Accounts) -> list[str]:
    """Return the findings on cash flow, with a turn in it first, and on leverage."""
    turn = "" if accounts.latest.are_years else _turn_in_cash_flow(note, accounts.latest)
    return [turn, _cash_flow(note, _latest_year(note, accounts)), _leverage(note, accounts)]


def payout_findings(note: NoteWriter, accounts: Accounts) -> list[str]:
    """Return the findings on buybacks, dividends and the share count."""
    return [_payouts(note, _latest_year(note, accounts)), _share_count(note)]


def _turn_in_cash_flow(note: NoteWriter, quarters: Periods) -> str:
    """Speak of an operating cash flow that changed sign on the quarter, unless it had that sign a year before too."""
    keys, last_year = quarters.unbroken("operating_cash_flow", 2), quarters.year_before("operating_cash_flow")
    if len(keys) < 2 or note.value(keys[0]) * note.value(keys[1]) >= 0:
        return ""
    if last_year and note.value(last_year) * note.value(keys[1]) > 0:
        return ""
    values = {"before": note.show(keys[0], unsigned=True), "now": note.show(keys[1], unsigned=True)}
    if note.value(keys[1]) > 0:
        return Phrase(
            "Operating cash flow turned positive in the latest quarter, at {now}, after an outflow of {before}.",
            **values,
        )
    return Phrase(
        "Operations used {now} of cash in the latest quarter, after bringing in {before}.", **values
    )


def _latest_year(note: NoteWriter, accounts: Accounts) -> _Year:
    """Return the last twelve months, unless only the last fiscal year has a free cash flow."""
    trailing = {item: f"{item}_ttm" for item in _FLOWS if note.has(f"{item}_ttm")}
    if "free_cash_flow" not in trailing and accounts.years and (key := accounts.years.at("free_cash_flow")):
        fiscal = {item: found for item in _FLOWS if (found := accounts.years.at(item))}
        return _Year(period_in_words(note.ledger.figures[key].period, note.lang), fiscal)
    return _Year(Phrase("the last twelve months"), trailing)


def _cash_flow(note: NoteWriter, year: _Year) -> str:
    free, operating, capex = map(year.ids.get, ("free_cash_flow", "operating_cash_flow", "capex"))
    cash = free or operating
    if cash is None:
        return ""
    values = {"period": year.name, "amount": note.show(cash, unsigned=True)}
    if note.value(cash) < 0 and free:
        return Phrase("In {period}, it burned {amount} of cash, counting capital expenditure.", **values)
    if note.value(cash) < 0:
        return Phrase("In {period}, operations used {amount} of cash.", **values)
    values["flow"] = Phrase("free cash flow") if free else Phrase("operating cash flow")
    label = (
        Phrase("Free cash flow as a share of net income")
        if free
        else Phrase("Operating cash flow as a share of net income")
    )
    profit = year.ids.get("net_income")
    is_distorted = profit is not None and has_one_off(note, profit)
    share = None if is_distorted else _share(note, "cash_to_net_income", label, cash, profit)
    if share is None:
        return Phrase("In {period}, {flow} was {amount}.", **values)
    sentences = [
        Phrase(
            "In {period}, {flow} was {amount}, or {share} of net income.", share=note.show(share), **values
        )
    ]
    if free and operating and capex and note.value(capex) > _HEAVY_CAPEX * note.value(operating):
        label = Phrase("Capital expenditure as a share of operating cash flow")
        if spent := _share(note, "capex_to_cash_flow", label, capex, operating):
            sentences.append(
                Phrase(
                    "Investment is heavy: capital expenditure took {share} of operating cash flow.",
                    share=note.show(spent),
                )
            )
    return Phrase.joined(" ", sentences)


def _payouts(note: NoteWriter, year: _Year) -> str:
    """Say what was paid out. The total is set against free cash flow only if both kinds of payout are known."""
    buybacks, dividends, free = map(year.ids.get, ("buybacks", "dividends_paid", "free_cash_flow"))
    paid = [key for key in (buybacks, dividends) if key and note.value(key) > 0]
    if not paid:
        return ""
    if paid == [buybacks]:
        return Phrase("Buybacks took {amount} over the year.", amount=note.show(paid[0]))
    if paid == [dividends]:
        return Phrase("Dividends took {amount} over the year.", amount=note.show(paid[0]))
    values = {"buybacks": note.show(paid[0]), "dividends": note.show(paid[1])}
    share = None
    if _alike(note, *paid):
        unit = note.ledger.figures[paid[0]].unit
        total = note.ledger.calculate("payouts", Phrase("Buybacks and dividends"), " + ".join(paid), unit)
        share = _share(note, "payouts_to_cash", Phrase("Payouts as a share of free cash flow"), total, free)
    if share is None:
        return Phrase(
            "Over the year it paid out {buybacks} in buybacks and {dividends} in dividends.", **values
        )
    values["share"] = note.show(share)
    if note.value(share) > 100:
        return Phrase(
            "It paid out more than it generated: buybacks of {buybacks} and dividends of {dividends} came "
            "to {share} of free cash flow.",
            **values,
        )
    return Phrase(
        "Buybacks of {buybacks} and dividends of {dividends} took {share} of free cash flow.", **values
    )


def _share_count(note: NoteWriter) -> str:
    """Say how the share count has moved, unless a warning of dilution does."""
    key = "share_count_change"
    if not note.has(key) or any(flag.code == "dilution" for flag in note.evidence.flags):
        return ""
    if abs(note.value(key)) < _FLAT_SHARE_COUNT:
        return ""
    if note.value(key) < 0:
        return Phrase("The share count is down {change} in a year.", change=note.show(key, unsigned=True))
    return Phrase("The share count is up {change} in a year.", change=note.show(key))


def _leverage(note: NoteWriter, accounts: Accounts) -> str:
    sentences = [_net_cash_with_investments(note, accounts) or _net_debt(note, accounts)]
    if note.has("equity") and note.value("equity") < 0:
        sentences.append(Phrase("Equity is negative, at {equity}.", equity=note.show("equity")))
    return Phrase.joined(" ", filter(None, sentences))


def _net_cash_with_investments(note: NoteWriter, accounts: Accounts) -> str:
    """Give the net cash of a company whose long-term investments are more than its net debt."""
    if not _alike(note, "net_debt", "long_term_investments"):
        return ""
    if not 0 < note.value("net_debt") < note.value("long_term_investments"):
        return ""
    label, unit = Phrase("Cash and all investments, less debt"), note.ledger.figures["net_debt"].unit
    net = note.ledger.calculate("net_cash_with_investments", label, "long_term_investments - net_debt", unit)
    return Phrase(
        "On {day} it had net cash of {amount}, counting {investments} of long-term investments.",
        day=note.day(accounts.latest.ends[-1]),
        amount=note.show(net),
        investments=note.show("long_term_investments"),
    )


def _net_debt(note: NoteWriter, accounts: Accounts) -> str:
    """Give the latest net debt or net cash, from the last fiscal year's end if no later statement has it."""
    cash, debt = (
        accounts.years.at(row) if accounts.years else None for row in ("cash_and_investments", "debt")
    )
    if note.has("net_debt"):
        key = "net_debt"
        end = accounts.latest.ends[-1]
    elif accounts.years and cash and debt and _alike(note, cash, debt):
        label, unit = Phrase("Debt less cash and short-term investments"), note.ledger.figures[debt].unit
        key = note.ledger.calculate("net_debt_at_year_end", label, f"{debt} - {cash}", unit)
        end = accounts.years.ends[-1]
    else:
        return ""
    values = {"amount": note.show(key, unsigned=True), "day": note.day(end)}
    if note.value(key) <= 0:
        return Phrase("On {day} it had net cash of {amount}.", **values)
    if (
        key == "net_debt"
        and _alike(note, key, "ebitda_ttm")
        and note.value(key) < _HIGHEST_TELLING_LEVERAGE * note.value("ebitda_ttm")
    ):
        times = note.ledger.calculate(
            "net_debt_to_ebitda", Phrase("Net debt to 12-month EBITDA"), "net_debt / ebitda_ttm", "x"
        )
        return Phrase("On {day} net debt was {amount}, or {times} EBITDA.", times=note.show(times), **values)
    return Phrase("On {day} net debt was {amount}.", **values)


def _share(note: NoteWriter, key: str, label: str, part: str, whole: str | None) -> str | None:
    """Enter one amount in percent of another, unless that is tiny, negative or for another period."""
    if whole is None or not _alike(note, part, whole):
        return None
    ends = {note.ledger.figures[one].period[-10:] for one in (part, whole)} - {""}
    if len(ends) > 1 or not 0 <= note.value(part) < _MOST_TELLING_SHARE * note.value(whole):
        return None
    return note.ledger.calculate(key, label, f"100 * {part} / {whole}", "%")


def _alike(note: NoteWriter, *keys: str) -> bool:
    """Say whether the figures are all known, and in one currency."""
    return note.has(*keys) and len({note.ledger.figures[key].unit for key in keys}) == 1
