"""This module chooses how a workbook shows a figure. The cell itself is never rounded or scaled."""

from citedesk.i18n import Phrase, translate
from citedesk.records.note import Figure
from citedesk.text.formatting import is_currency, scale_of
from citedesk.text.rounding import format_cell

_RATIOS = {"%": "0.0%", "pp": '0.0" pp"', "x": '0.0"x"'}
_MILLIONS = Phrase.in_context("short for millions", "m")
_BILLIONS = Phrase.in_context("short for billions", "bn")


def number_format(figure: Figure, lang: str, in_the_note: str = "") -> str:
    """Return a figure's number format. If the note's table scales it, as its cell shows, so does the format."""
    if figure.unit in _RATIOS:
        return _RATIOS[figure.unit]
    size = abs(figure.value)
    scale = scale_of(size)
    for named in (1e9, 1e6, 1e3):
        if size >= 1 and in_the_note == format_cell(figure.value, figure.unit, lang, scale=named):
            scale = named
    if scale >= 1e9:
        return f'#,##0.00,,," {translate(_BILLIONS, lang)}"'
    if scale == 1e6:
        return f'#,##0.0,," {translate(_MILLIONS, lang)}"'
    if scale == 1e3:
        return '#,##0.0," k"'
    if 0 < size < 0.1:
        return "0.00########"
    if figure.value.is_integer() and not is_currency(figure.unit):
        return "#,##0"
    return "#,##0.00"
