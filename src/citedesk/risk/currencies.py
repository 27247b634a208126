"""This module settles which currency a book is kept in, and which currency each of its amounts is in."""

from collections import Counter
from collections.abc import Sequence

from citedesk.i18n import Phrase
from citedesk.market.asof import AsOf
from citedesk.market.exchange_rates import DOLLAR, ExchangeRates, rate_symbols
from citedesk.market.identity import Company
from citedesk.records.portfolio import ANY_DOLLAR, Balance, Holdings, Position
from citedesk.text.formatting import whole_currency

_WRITTEN_AS_DOLLARS = {"USD", "CAD", "AUD", "NZD", "HKD", "SGD", "TWD", "MXN", "ARS", "CLP"}


def with_currencies(
    view: AsOf, holdings: Holdings, wanted: str | None, reviewed: Sequence[Company] = ()
) -> Holdings:
    """Return the holdings with the book's currency, and a currency for each balance. No price is used.

    The book's is `wanted`, or the account's own, or the cash's, or that of most of the stocks.
    """
    notes = list(holdings.notes)
    positions = [_on_its_own_market(view, position, notes) for position in holdings.positions]
    quoted = Counter(_quoted_in(view, position) for position in positions)
    quoted = quoted or Counter(whole_currency(company.currency)[0] for company in reviewed)
    dollars = _WRITTEN_AS_DOLLARS & quoted.keys()
    dollar = DOLLAR
    if len(dollars) == 1:
        (dollar,) = dollars
    elif (own := holdings.currency or wanted) in dollars:
        dollar = own or DOLLAR

    def named(currency: str | None) -> str | None:
        return dollar if currency == ANY_DOLLAR else currency

    cash = holdings.cash_balances or [Balance(amount=holdings.cash)]
    other = holdings.other_balances or [Balance(amount=holdings.other)]
    of_cash = [whole_currency(code)[0] for balance in cash if (code := named(balance.currency))]
    likeliest = max(of_cash or quoted or [DOLLAR], key=lambda code: (quoted[code], code == DOLLAR))
    currency = wanted or holdings.currency or likeliest
    unnamed = holdings.currency or currency
    is_assumed = not holdings.currency and any(balance.amount and not balance.currency for balance in cash)
    if is_assumed and quoted.keys() - {currency}:
        notes.append(
            Phrase(
                "The cash names no currency, and is taken to be in {currency}. --currency changes that.",
                currency=currency,
            )
        )

    unpriced = [p for p in positions if p.value and not p.value_currency and not view.find(p.ticker)]
    if unpriced and not (wanted or holdings.currency or holdings.currencies):
        notes.append(
            Phrase(
                "The stated values name no currency, and are taken to be in {currency}. --currency changes that.",
                currency=currency,
            )
        )

    def settled(balance: Balance) -> Balance:
        return Balance(currency=named(balance.currency) or unnamed, amount=balance.amount)

    fields = ("currency", "value_currency", "cost_currency")
    positions = [
        position.model_copy(update={field: named(getattr(position, field)) for field in fields})
        for position in positions
    ]
    cash, other = ([settled(balance) for balance in part if balance.amount] for part in (cash, other))
    in_use = {*quoted, *(balance.currency for balance in (*cash, *other))}
    in_use |= {position.value_currency for position in positions}
    changes = {
        "positions": positions,
        "currency": currency,
        "cash_balances": cash,
        "other_balances": other,
        "stated_cash": holdings.stated_cash and settled(holdings.stated_cash),
        "rate_symbols": sorted(
            {symbol for code in in_use if code for symbol in rate_symbols(code, currency)}
        ),
        "notes": list(dict.fromkeys(notes)),
    }
    return holdings.model_copy(update=changes)


def cash_to_convert(holdings: Holdings, rates: ExchangeRates) -> list[Balance]:
    """Return the cash by currency, or the file's own sum of it where the store lacks a rate."""
    currency = holdings.currency or DOLLAR
    lacks_a_rate = any(
        rates.find(part.currency or currency, currency) is None for part in holdings.cash_balances
    )
    return [holdings.stated_cash] if holdings.stated_cash and lacks_a_rate else holdings.cash_balances


def converted(balances: Sequence[Balance], rates: ExchangeRates, currency: str) -> float:
    """Return the sum of the balances in one currency."""
    return sum(balance.amount * rates.rate(balance.currency or currency, currency) for balance in balances)


def _quoted_in(view: AsOf, position: Position) -> str:
    if not view.find(position.ticker) and position.currency not in (None, ANY_DOLLAR):
        return whole_currency(position.currency or DOLLAR)[0]
    return whole_currency(view.owner(position.ticker).currency)[0]


def _on_its_own_market(view: AsOf, position: Position, notes: list[str]) -> Position:
    """Brokers leave out a market's suffix, so `BP` in pounds is the store's `BP.L` and not its `BP`."""
    if position.currency in (None, ANY_DOLLAR):
        return position
    currency = whole_currency(position.currency or DOLLAR)[0]
    if whole_currency(view.owner(position.ticker).currency)[0] == currency:
        return position
    listings = [
        company
        for company in view.listed.values()
        if company.id.rpartition(".")[0] == position.ticker
        and whole_currency(company.currency)[0] == currency
    ]
    if len(listings) != 1:
        if company := view.find(position.ticker):
            doubt = Phrase(
                "{ticker} is held in {currency}, but its prices are in {quoted}. Check that it is the same stock.",
                ticker=position.ticker,
                currency=currency,
                quoted=company.currency,
            )
            notes.append(doubt)
        return position
    ticker = view.symbol(listings[0])
    note = Phrase(
        "{written} is held in {currency}, so it is taken to be {ticker}.",
        written=position.ticker,
        currency=currency,
        ticker=ticker,
    )
    notes.append(note)
    return position.model_copy(update={"ticker": ticker})
