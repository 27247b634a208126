"""This module holds the English half of the built-in finance lexicon. It is model-written."""

from enum import IntEnum


class WordKind(IntEnum):
    """These are the parts that a word can play in the tone of a text."""

    NEUTRAL = 0
    GOOD = 1
    BAD = 2
    UP = 3
    """A rise is good, unless what goes up is a burden."""
    DOWN = 4
    BURDEN = 5
    """A burden, such as costs or debt, is neutral by itself and better when smaller."""
    HARM = 6
    """A harm, such as a loss or fears, is bad by itself and better when smaller."""
    NOT = 7


def _verbs(stems: str) -> list[str]:
    """Return English verbs with their -s, -ed and -ing forms.

    A stem that ends in `+` doubles its last letter.
    """
    forms = []
    for stem in stems.split():
        plain = stem.rstrip("+")
        root = plain + plain[-1] if stem.endswith("+") else plain.removesuffix("e")
        if plain.endswith("y") and plain[-2] not in "aeiou":
            forms += [plain, f"{plain[:-1]}ies", f"{plain[:-1]}ied", f"{plain}ing"]
        else:
            forms += [
                plain,
                plain + ("es" if plain.endswith(("s", "sh", "ch")) else "s"),
                f"{root}ed",
                f"{root}ing",
            ]
    return forms


def _nouns(words: str) -> list[str]:
    return [
        form
        for word in words.split()
        for form in (word, f"{word[:-1]}ies" if word.endswith("y") else f"{word}s")
    ]


PHRASES = {
    "sell-off": "selloff", "sell off": "selloff", "profit warning": "warning", "profit booking": "selloff",
    "profit-booking": "selloff", "profit-taking": "selloff", "profit taking": "selloff",
    "all-time high": "recordhigh", "record high": "recordhigh", "record low": "recordlow",
    "stop loss": "stoploss", "stop-loss": "stoploss", "set up": "setup", "sets up": "setup",
    "setting up": "setup", " up to ": " upto ", "tie up": "tieup", "ties up": "tieup", "tie-up": "tieup",
    "start-up": "startup", "lines up": "lineup", "line up": "lineup", "gears up": "gearup",
    "high court": "court", "in the red": "loss", "in red ": "loss ", "in the black": "profitable",
    "in green ": "profitable ", "job cuts": "layoffs", "rate cut": "ratecut", "write-down": "writedown",
    "write-off": "writedown", "class action": "lawsuit", "n't ": " not ", "n’t ": " not ",
    "cash flow": "cashflow",
}  # fmt: skip
"""Each of these phrases is replaced by one word before the text is read."""

_GOOD = [
    *_verbs(
        "outperform upgrade exceed surpass improve boost strengthen recover rebound revive benefit approve "
        "award secure thrive shine cheer impress excel reward accumulate outshine outpace bag+ lure attract "
        "prosper flourish succeed sparkle dazzle favour favor recommend prefer"
    ),
    *_nouns("beat win winner gainer upside breakthrough buyback opportunity recovery revival improvement"),
    *"won winning beating bullish bull bulls strong stronger strongest robust solid upbeat optimistic optimism "
    "positive profitable record recordhigh best better good great attractive undervalued overweight "
    "outperformer outperformance buy buying success successful resilient resilience healthy stellar confident "
    "confidence promising favourable favorable approval nod boom booming turnaround bright buoyant inflows "
    "strength firm firms firmer relief impressive multibagger bonus blowout tailwind tailwinds".split(),
]
_BAD = [
    *_verbs(
        "miss downgrade underperform disappoint warn fail sue probe recall delay halt suspend default struggle "
        "suffer worsen weaken ban+ bar+ reject penalise penalize threaten hurt drag+ dent stumble falter lag+ "
        "collapse crash resign accuse cancel avoid dump bleed spook rattle batter hammer plague haunt reel "
        "slam+ stall erode disrupt violate investigate languish wilt weigh dampen"
    ),
    *_nouns(
        "lawsuit fraud scandal warning penalty layoff bankruptcy investigation setback writedown impairment "
        "loser laggard selloff headwind breach outage shortfall failure strike downside trouble threat scam "
        "violation disappointment slowdown downturn correction outflow irregularity"
    ),
    *"bearish bear bears weak weaker weakest weakness poor negative worst worse bad gloomy gloom dismal "
    "sluggish subdued muted tepid lacklustre lackluster overvalued underweight sell selling fined bankrupt "
    "crisis turmoil recession recordlow hit cautious caution tough dull panic rout blow unprofitable "
    "underperformer expensive illegal jittery choppy".split(),
]
_UP = [
    *_verbs(
        "gain jump surge soar climb rally advance increase expand double triple zoom spurt spike widen "
        "accelerate lift bounce skyrocket swell mount hike"
    ),
    *"up rise rises rose risen rising grow grows grew growing growth higher high highs leap leaps raises "
    "raised expansion uptick uptrend peak".split(),
]
_DOWN = [
    *_verbs(
        "drop+ decline plunge tumble slump slip+ dip+ plummet tank dive decrease narrow reduce slash ease slow "
        "retreat skid+ trim+ halve lower soften pare sag+ crack fade wane recede nosedive erase"
    ),
    *"down fall falls fell fallen falling slide slides slid sliding sink sinks sank shed sheds shrink shrinks "
    "shrank cut cuts low lows lowest lose loses lost losing slower reduction downtrend".split(),
]
_BURDEN = [
    *_nouns("cost expense debt provision npa tariff tax liability"),
    *"inflation unemployment volatility".split(),
]
_HARM = [
    *_nouns("loss deficit concern fear worry risk woe pressure uncertainty"),
    "losses",
]
_NOT = "not no never without neither nor unlikely cannot".split()

WORDS: dict[str, WordKind] = {
    word: kind
    for kind, words in (
        (WordKind.GOOD, _GOOD),
        (WordKind.BAD, _BAD),
        (WordKind.UP, _UP),
        (WordKind.DOWN, _DOWN),
        (WordKind.BURDEN, _BURDEN),
        (WordKind.HARM, _HARM),
        (WordKind.NOT, _NOT),
    )
    for word in words
    if word not in ("firm", "firms", "bag", "bar")  # mostly something else
}  # fmt: skip
