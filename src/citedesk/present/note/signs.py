"""This module says when the words before a figure already give its sign, in English or in Spanish."""

import re

_DOWNWARD = (
    r"fell|falls?|fallen|falling|dropp(?:ed|ing)|declin(?:ed|es|ing)|slid|slipp(?:ed|ing)|shr[au]nk|down"
    r"|lost|los(?:es|ing)|costs?|costing|burn(?:ed|t|s|ing)"
    r"|(?:outflows?|loss(?:es)?|deficit|shortfall|burn|fall|drop|decline|decrease|cost) of"
    r"|cay(?:ó|eron|endo)|caen?|caído|baj(?:ó|aron)|perdi(?:ó|eron|do|endo)|pierden?|cost(?:ó|aron|ado|ando)"
    r"|quem(?:ó|aron|ado)|retrocedi(?:ó|eron)"
    r"|(?:salidas?(?: de (?:caja|efectivo))?|pérdidas?(?: netas?| operativas?)?|déficit|caída|descenso|coste) del?"
)
_ROUGHLY = (
    r"by|about|around|roughly|nearly|almost|some|only|just|another|a further|an estimated"
    r"|un|unos|unas|otros?|casi|solo|cerca del?|alrededor del?|aproximadamente"
)
_GIVES_THE_SIGN = re.compile(rf"\b(?:{_DOWNWARD})(?: (?:{_ROUGHLY}))* $", re.I)
_NEXT_IN_A_LIST = re.compile(r"[^.;:]*(?:,| and| y)(?: un)? ")


def gives_the_sign(before: str) -> bool:
    """Say whether these words end as "an outflow of" does. "Fell to" leads to a level, which keeps its sign."""
    return bool(_GIVES_THE_SIGN.search(before))


def continues_a_list(between: str) -> bool:
    """Say whether the words between two figures make them items of one list, as in "fell 3% in May and 2% in June"."""
    return bool(_NEXT_IN_A_LIST.fullmatch(between))
