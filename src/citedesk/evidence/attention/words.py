"""This module writes days and amounts as phrases, so that a stored reason can be shown in another language."""

from datetime import date

from citedesk.i18n import Phrase

_MONTHS = (
    Phrase("January"), Phrase("February"), Phrase("March"), Phrase("April"), Phrase("May"), Phrase("June"),
    Phrase("July"), Phrase("August"), Phrase("September"), Phrase("October"), Phrase("November"), Phrase("December"),
)  # fmt: skip
_SYMBOLS = {
    "USD": Phrase.in_context("currency", "$"),
    "EUR": Phrase.in_context("currency", "€"),
    "GBP": Phrase.in_context("currency", "£"),
}


def day_phrase(day: date, today: date | None = None) -> Phrase:
    """Write a day as `13 May`, with its year if that is not the year of `today`."""
    month = _MONTHS[day.month - 1]
    if today and today.year == day.year:
        return Phrase("{day} {month}", day=day.day, month=month)
    return Phrase("{day} {month} {year}", day=day.day, month=month, year=day.year)


def value_phrase(value: float, currency: str) -> Phrase:
    """Write an amount of money, as in `$95.36 billion` or `-1.20 CHF`."""
    size = abs(value)
    if size >= 1e12:
        amount = Phrase("{amount:,.2f} trillion", amount=size / 1e12)
    elif size >= 1e9:
        amount = Phrase("{amount:,.2f} billion", amount=size / 1e9)
    elif size >= 1e6:
        amount = Phrase("{amount:,.1f} million", amount=size / 1e6)
    else:
        amount = Phrase.number(size, ",.0f" if size >= 1e4 else ",.2f")
    sign = "-" if value < 0 else ""
    if currency in _SYMBOLS:
        return Phrase("{sign}{symbol}{amount}", sign=sign, symbol=_SYMBOLS[currency], amount=amount)
    return Phrase.joined(" ", [Phrase.joined("", [sign, amount]), currency])
