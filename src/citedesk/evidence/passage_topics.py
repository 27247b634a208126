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


_AMOUNT = r"(?:[$€£¥]|usd |eur |rmb ?) ?\d[\d,.]*(?: [mb]illion)?"
FIGURE = rf"(?:{_AMOUNT}|\d ?(?:%|percent|basis points))"
_MOVED = r"\b(?:increase|decrease|decline|grew|growth|rose|fell|up|down|higher|lower|improve|flat|unchanged)"
_BECAUSE = r"due (?:primarily |mainly |largely )?to|driven (?:primarily )?by|result of|reflect|attributable to|offset by"
_SALES = r"(?:revenues?|sales)"
_PROFIT = r"(?:gross (?:margin|profit)|operating (?:income|margin|profit|loss|earnings)|(?:earnings|income|loss) from operations|net (?:income|earnings|loss))"
_SAME_SENTENCE = r"(?:[^.\n]|\.\d){0,160}"
_EXPECTS = (
    r"\b(?:expects?|expected to|anticipates?|guidance|outlook|forecasts?|we project|reaffirm\w*|targeting)\b"
)
_ONE_OFF = (
    r"one-time|non-?recurring|impairment (?:charge|loss)|restructuring (?:charge|cost|program|plan)|write-?(?:down|off)"
    r"|\bcharges? (?:of|for|related|associated)|[mb]illion charge|(?:gain|loss) on (?:the )?(?:sale|disposal|divest)"
    r"|reach-forward loss|reversal of|reversed|severance"
)
_RECENT = r"\b(?:quarter|three months)\b"

BOILERPLATE = (
    r"forward-looking statements?|safe harbor|webcast|dial-in|replay of|listen-only|conference call (?:at|on|to|will)"
    r"|investor relations|check mark|pursuant to the requirements|shall not be deemed|incorporated (?:herein )?by reference"
    r"|should be read (?:in conjunction|together)|not (?:be considered )?(?:as )?a substitute for|accounting standards? update"
)

BUSINESS = Cues(
    r"\b(?:is|are) (?:an?|the|one of|now|engaged|focused)\b|\b(?:designs?|manufactures?|provides?|operates?|sells?|serves?|offers?|develops?)\b",
    {
        r"\b(?:designs?|manufactures?|provides?|operates?|sells?|serves?|markets|develops?)\b": 0.5,
        r"\bsegments\b": 1,
        r"\b(?:leading|leaders?|largest|global)\b": 0.5,
        r"sec\.gov|free of charge|website": -3,
    },
    {r"overview|background|general|our company|^business|who we are": 1},
)
SALES = Cues(
    rf"{_SALES}{_SAME_SENTENCE}{_MOVED}",
    {
        rf"(?:^|\n|\. |•|total |consolidated |worldwide |net ){_SALES} (?:for|in|of|was|were|increased|decreased|grew|rose|fell)": 2,
        rf"{_SALES}{_SAME_SENTENCE}{FIGURE}": 1,
        _BECAUSE: 1,
        _RECENT: 0.5,
        r"cost of (?:sales|revenue)|percentage of": -0.5,
    },
    {r"^(?:total |net |consolidated )*(?:revenues?|sales)$|summary|highlights|overview|consolidated": 3},
)
PROFIT = Cues(
    rf"{_PROFIT}{_SAME_SENTENCE}{_MOVED}",
    {rf"{_PROFIT}{_SAME_SENTENCE}{FIGURE}": 1, _BECAUSE: 1.5, _RECENT: 0.5, r"non-gaap|segment": -0.5},
    {rf"{_PROFIT}|operating costs|margin|before (?:provision for )?taxes": 3},
)
HEADLINE_RESULTS = Cues(
    rf"(?:{_SALES}|{_PROFIT}|per (?:diluted )?share){_SAME_SENTENCE}{FIGURE}",
    {
        rf"{_SALES}{_SAME_SENTENCE}{FIGURE}": 2,
        rf"(?:{_PROFIT}|per (?:diluted )?share|\beps\b){_SAME_SENTENCE}{FIGURE}": 1.5,
        _MOVED: 0.5,
        _RECENT: 0.5,
        r"year to date|year-to-date|(?:six|nine) months|(?:26|39)-week": -0.5,
    },
    {},
)
OUTLOOK = Cues(
    rf"{_EXPECTS}{_SAME_SENTENCE}(?:{_SALES}|margin|earnings|\beps\b|demand|growth|capital expenditures|production|deliver|next (?:quarter|year)|full[- ]year)"
    rf"|(?:{_SALES}|margins?|earnings|\beps\b|income){_SAME_SENTENCE}(?:expected to|guidance|outlook)",
    {
        rf"{_EXPECTS}{_SAME_SENTENCE}{FIGURE}": 2,
        r"we (?:now |still |currently |continue to )?(?:expect|anticipate)|company (?:now )?expects": 1,
        r"\bguidance\b|\boutlook\b|next quarter|full[- ]year|in the range of": 1,
        r"to (?:be )?recogniz|amortiz|pension|contribut|tax benefit|fair value|impairment|actual results|sufficient|rating": -2,
    },
    {r"guidance|outlook|trends": 4},
)
LIQUIDITY = Cues(
    r"liquidity|cash and cash equivalents|cash, cash equivalents|going concern|operating (?:activities|cash flow)",
    {
        r"going concern|substantial doubt|not in compliance|waiver": 5,
        rf"(?:cash equivalents|marketable securities|investments|liquidity){_SAME_SENTENCE}{_AMOUNT}": 2,
        rf"{_AMOUNT}{_SAME_SENTENCE}(?:cash equivalents|of cash|in cash)": 2,
        r"sufficient|adequate": 1.5,
        rf"operating (?:activities|cash flow){_SAME_SENTENCE}{_AMOUNT}": 1,
        r"\bdebt\b|credit facilit|borrowing": 0.5,
    },
    {r"liquidity|capital resources": 2},
)
ONE_OFF = Cues(
    rf"(?:{_ONE_OFF}){_SAME_SENTENCE}{_AMOUNT}|{_AMOUNT}{_SAME_SENTENCE}(?:{_ONE_OFF})",
    {
        _ONE_OFF: 1,
        r"one-time|non-?recurring": 1.5,
        r"\d billion": 1,
        r"\b(?:recorded|recognized|incurred|announced)\b": 1,
        r"would (?:result|have)|hypothetical|no impairment|not material|immaterial|sensitivity|prior year|fair value": -1.5,
    },
    {r"restructuring|impairment|special items|recent developments": 1.5},
)
LEGAL = Cues(
    r"lawsuit|complaint|class action|investigation|\bcourt\b|\bjury\b|subpoena|\bfined\b|plaintiffs",
    {
        r"\d billion": 2,
        _AMOUNT: 1,
        r"department of justice|\bdoj\b|commission|attorneys? general|antitrust|criminal": 1,
        r"verdict|\bfined?\b|ruled|judgment|injunction|settle|accru|reserve|damages": 0.5,
        r"ordinary course|from time to time": -2,
    },
    {r"legal|litigation|contingenc|investigation|proceedings": 2},
)
ANYTHING = Cues(r"\w", {FIGURE: 1, _BECAUSE: 0.5, r"resign|appoint|agreement|acqui|terminat|announce": 1}, {})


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
