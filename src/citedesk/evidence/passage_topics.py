"""This module says how to recognise a passage on each topic that a decision needs.

A topic is a few cues, which are regular expressions over lower-case text. A passage must have the first, and earns
points for each that it has. The cues are general to company reports in English.
"""

from typing import NamedTuple

import polars as pl


class Cues(NamedTuple):
    """These are the signs of one topic."""

    needed: str
    in_text: dict[str, float]
    """Each cue's points count up to twice."""
    in_heading: dict[str, float]


_AMOUNT = r"(?:[$€£¥]|usd |eur |rmb ?) ?[0-9]"
_FIGURE = rf"(?:{_AMOUNT}|[0-9] ?(?:%|percent|basis points))"
_THEN = r"(?:[^.\n]|\.[0-9])*?"
"""This joins two cues within one sentence."""
_MOVED = r" (?:increase|decrease|decline|grew|growth|rose|fell|up |down |higher|lower|improve|flat|unchanged)"
_BECAUSE = r"due (?:primarily )?to|driven (?:primarily )?by|result of|reflect|attributable to|offset by"
_SALES = r"(?:revenues?|sales)"
_PROFIT = (
    r"(?:gross (?:margin|profit)|operating (?:income|margin|profit|loss|earnings|expenses)"
    r"|\(?(?:earnings|income|loss)\)? from operations|net \(?(?:income|earnings|loss)\)?"
    r"|profit for the (?:year|period)|(?:earnings|income) before (?:provision for |income )?taxes(?: on income)?)"
)
_PROSPECTS = (
    rf"(?:{_SALES}|margin|earnings| eps|income|demand|growth|capital expenditures|next quarter|next year)"
)
_EXPECTS = (
    r"(?:expects? |expected to|anticipates? |guidance|outlook|forecasts? |we project|reaffirm|targeting)"
)
_ONE_OFF = (
    r"one-time|non-?recurring|impairment (?:charge|loss)|restructuring (?:charge|cost|program|plan)|write-?(?:down|off)"
    r"| charges? (?:of|for|related|associated)|[mb]illion charge|(?:gain|loss) on (?:the )?(?:sale|disposal|divest)"
    r"|forward loss|reversal of|reversed|severance|litigation (?:provision|charge)"
)
_WHOLE_COMPANY = r"(?:^|\n|[.•] |total |consolidated |worldwide |net )"
_AS_SUBJECT = r" (?:for|in|of|was|were|increased|decreased|grew|rose|fell)"
_QUARTER = r"quarter|three months"
_SIDELINES = r"non-gaap|constant currency|critical accounting|estimates|pension|cash flow|activities|marketing|sensitiv"
_DOES = r" (?:designs?|manufactures?|provides?|operates?|sells?|serves?|offers?|markets|develops?)[ ,]"
_COURTS = r"lawsuit|complaint|class action|investigation| court| jury|subpoena| fined|plaintiff"

_BOILERPLATE = (
    r"forward-looking statement|safe harbor|webcast|dial-in|replay of|listen-only|conference call (?:at|on|to|will)"
    r"|investor relations|check mark|pursuant to the requirements|shall not be deemed|incorporated herein by reference"
    r"|should be read (?:in conjunction|together)|a substitute for|accounting standards? update"
)

_STOCK_HEADINGS = r"forward.looking|safe harbor|cautionary|contacts?$|conference call$"
_GOING_CONCERN = r"going concern|substantial doubt"
_SHORTEST_IN_REPORT, _SHORTEST_SPOKEN, _OPENING = 120, 40, 400

_words, _speaker = pl.col("words"), pl.col("speaker").str.to_lowercase()
_is_long_enough = _words.str.len_chars() >= (
    pl.when(pl.col("form").is_null() | (_speaker.is_not_null() & _words.str.contains(_FIGURE)))
    .then(0)
    .when(
        _speaker.is_not_null() | _words.str.contains(_GOING_CONCERN) | pl.col("form").str.starts_with("8-K")
    )
    .then(_SHORTEST_SPOKEN)
    .otherwise(_SHORTEST_IN_REPORT)
)
IS_FIT = (
    _speaker.ne_missing("operator")
    & pl.col("label").str.contains(_STOCK_HEADINGS).ne_missing(True)
    & (
        ~_words.str.head(_OPENING).str.contains(_BOILERPLATE) | _words.str.contains(_FIGURE)
    )  # guidance may stand with its disclaimer
)
"""This is true of a passage that is no disclaimer or other formality."""
SAYS_SOMETHING = (
    ((pl.col("kind") == "text") | pl.col("form").is_null() | pl.col("label").str.contains("guidance|outlook"))
    & _is_long_enough
    & IS_FIT
)
"""This is true of a passage that is worth a reader's time. A filing's tables are chosen apart, except for guidance."""

_year = pl.col("known_at").dt.offset_by("-3mo").dt.year().cast(pl.String)
CURRENT = 1.5 * pl.col("text").str.count_matches(_year, literal=True).clip(upper_bound=3)
"""These points go to a passage that tells of its report's own year, and not only of earlier ones."""

BUSINESS = Cues(
    rf" (?:is|are) (?:an?|the|one of|now|engaged|focused) |incorporated|founded|{_DOES}",
    {
        _DOES: 0.5,
        r"segments": 1,
        r"leading|leader|largest|global": 0.5,
        r"sec\.gov|free of charge|website": -3,
    },
    {r"overview|background|general|our company|^business|who we are": 1, r"competit|employees|regulat": -3},
)
SALES = Cues(
    rf"{_SALES}{_THEN}{_MOVED}",
    {
        rf"{_WHOLE_COMPANY}{_SALES}{_AS_SUBJECT}": 2,
        rf"{_SALES}{_THEN}{_FIGURE}": 1,
        _BECAUSE: 1,
        _QUARTER: 0.5,
        r"cost of (?:sales|revenue)|percentage of": -0.5,
    },
    {
        r"^(?:total |net |consolidated )*(?:revenues?|sales)$|summary|highlights|overview": 3,
        f"cost of|{_SIDELINES}": -6,
    },
)
PROFIT = Cues(
    rf"{_PROFIT}{_THEN}(?:{_MOVED}| compared (?:to|with))",
    {
        rf"(?:^|\n|[.•] |total |consolidated |our ){_PROFIT}{_AS_SUBJECT}": 2,
        rf"{_PROFIT}{_THEN}{_FIGURE}": 1,
        _BECAUSE: 1.5,
        _QUARTER: 0.5,
        r"non-gaap|segment": -0.5,
    },
    {
        rf"{_PROFIT}|operating costs|margin|before (?:provision for )?taxes": 3,
        r"segment": -2,
        f"interest|{_SIDELINES}": -6,
    },
)
_SALES_ROW = rf"\n\| (?:total |consolidated |net |operating )*{_SALES}[^|]{{0,30}}\| [^|%]*[0-9][^|%]*\|"
TOTALS = Cues(
    rf"(?s){_SALES_ROW}.*\n\| [^|]*(?:per [^|]{{0,20}}share|eps)",
    {r"\n\| net \(?(?:income|earnings|loss)": 1},
    {r"summary|overview|highlights|consolidated": 1, _SIDELINES: -6},
)
"""A table with both sales and earnings per share is the whole company's."""
SALES_BY_PART = Cues(
    rf"(?s){_SALES}.*\n\| (?:total(?: net)?(?: {_SALES})?|consolidated) \| [^|%]*[0-9][^|%]*\|",
    {rf"\n\| total(?: net)? {_SALES} \|": 3, r"expenses|cost of|margin|income": -3},
    {_SALES: 2, _SIDELINES: -6},
)
RESTATEMENT = Cues(
    r"restat(?:e|ing|ement)\b|material weakness|no longer be relied",
    {_FIGURE: 0.5, r"purpose|this amendment": 1},
    {r"explanatory|restatement": 3},
)
"""Most amendments only add pay or an exhibit. One that corrects the statements is news."""
HEADLINE_RESULTS = Cues(
    rf"(?:{_SALES}|{_PROFIT}|per (?:diluted )?share){_THEN}{_FIGURE}",
    {
        rf"{_SALES}{_THEN}{_FIGURE}": 2,
        rf"(?:{_PROFIT}|per (?:diluted )?share| eps){_THEN}{_FIGURE}": 1.5,
        _MOVED: 0.5,
        _QUARTER: 0.5,
        _EXPECTS: -1,
    },
    {_SIDELINES: -3},
)
OUTLOOK = Cues(
    rf"{_EXPECTS}{_THEN}{_PROSPECTS}|{_PROSPECTS}{_THEN}(?:expected to|guidance|outlook)",
    {
        rf"{_EXPECTS}{_THEN}{_FIGURE}": 2,
        r"we (?:now |still |currently |continue to )?(?:expect|anticipate)|company (?:now )?expects": 1,
        r"guidance|outlook|next quarter|full[- ]year|in the range of": 1,
        r"to (?:be )?recogniz|amortiz|pension|contribut|tax benefit|fair value|impairment|sufficient| rating": -2,
    },
    {r"guidance|outlook": 4, _SIDELINES: -3},
)
TRENDS = Cues(
    r"tariff|inflation|macroeconomic|demand|supply|uncertain|headwind|competiti|expect",
    {r"tariff|export control|shortage|strike|headwind|slowdown": 1, r"expect|anticipate|will continue": 0.5},
    {
        r"trends|recent developments|environment|economic|tariff|challenges|factors affecting": 4,
        _SIDELINES: -6,
    },
)
LIQUIDITY = Cues(
    r"liquidity|cash equivalents|going concern|operating (?:activities|cash flow)",
    {
        f"{_GOING_CONCERN}|not in compliance": 5,
        rf"(?:cash equivalents|liquidity){_THEN}{_AMOUNT}|{_AMOUNT}{_THEN}(?:cash equivalents|of cash)": 2.5,
        r"sufficient|adequate": 1,
        rf"operating (?:activities|cash flow){_THEN}{_AMOUNT}": 1.5,
        r" debt|credit facilit|borrowing": 0.5,
        r"foreign subsidiaries|repatriat": -1,
    },
    {r"liquidity|capital resources": 2},
)
ONE_OFF = Cues(
    rf"(?:{_ONE_OFF}){_THEN}{_AMOUNT}|{_AMOUNT}{_THEN}(?:{_ONE_OFF})",
    {
        _ONE_OFF: 1,
        r"one-time|non-?recurring": 1.5,
        r"[0-9] billion": 1,
        r"recorded|recognized|incurred|announced": 1,
        r"would result|hypothetical|no impairment|not material|sensitivity|prior year|fair value|payable": -1.5,
    },
    {r"restructuring|impairment|special items|recent developments": 1.5},
)
LEGAL = Cues(
    rf"(?s)(?:{_COURTS}).*(?:{_COURTS})",
    {
        r"[0-9] billion": 1.5,
        _AMOUNT: 0.5,
        r"department of justice| doj| ftc|commission|attorneys? general|antitrust|criminal": 1,
        r"verdict| fine|ruled|judgment|injunction|settle|accru|damages": 0.5,
        r"ordinary course|from time to time": -3,
        r"patent": -1,
        r"income tax": -3,
        r"^\([0-9a-z]\)": -6,
    },
    {rf"legal|litigation|contingenc|proceedings|antitrust|{_COURTS}": 2},
)
ANYTHING = Cues(r".", {_FIGURE: 1, _BECAUSE: 0.5, r"resign|appoint|agreement|acqui|terminat|announce": 1}, {})


def points(cues: Cues) -> pl.Expr:
    """Return the points of each row with a lower-case `words` and `label`. It is null without the needed cue."""
    words, label = pl.col("words"), pl.col("label")
    earned = pl.sum_horizontal(
        *(
            words.str.count_matches(cue).clip(upper_bound=2) * float(worth)
            for cue, worth in cues.in_text.items()
        ),
        *(pl.when(label.str.contains(cue)).then(float(worth)) for cue, worth in cues.in_heading.items()),
    )
    return pl.when(words.str.contains(cues.needed)).then(earned)
