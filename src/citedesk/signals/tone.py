"""This module measures a text's tone as (positive − negative) / (positive + negative + 1)."""

from functools import cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from citedesk.market.asof import AsOf
from citedesk.market.prices import Floats, Mask
from citedesk.market.schema import TONES
from citedesk.signals.lexicon import PHRASES, WORDS, WordKind
from citedesk.signals.spanish import spanish_lexicon

_PUNCTUATION = list(".;:,?!")
_ENGLISH_MARKERS = "the of in and to for on with at from by is are was its as after says".split()
_CHUNK = 20_000
_REACH = 3
"""A negation or a burden bears on a word up to this many words away."""
_LESS_REACH = 12
"""In Spanish, "un 30% menos" turns round a word up to this many words before it."""


def story_tones(view: AsOf, news: pl.DataFrame, model: str | None) -> Floats:
    """Return each story's tone: the model's where one is stored, and otherwise the lexicon's."""
    text = pl.concat_str("headline", "body", separator=" . ", ignore_nulls=True)
    found = [tones(part.select(text).to_series(), view.lexicon()) for part in news.iter_slices(_CHUNK)]
    counted = np.concatenate(found) if found else np.empty(0)
    if model is None:
        return counted
    judged = model_tones(view, news, model).to_numpy()
    return np.where(np.isnan(judged), counted, judged)


def model_tones(view: AsOf, news: pl.DataFrame, model: str) -> pl.Series:
    """Return the model's stored tone for each story, with null for one that it has not scored."""
    key = [pl.col("company").cast(pl.String), pl.col("known_at"), pl.col("id")]
    scored = view.rows(TONES, news["company"].unique().to_list()).filter(model=model).select(*key, "tone")
    return news.select(key).join(scored, on=["company", "known_at", "id"], how="left", maintain_order="left")[
        "tone"
    ]


def tones(texts: pl.Series, lexicon: pl.DataFrame | None = None) -> Floats:
    """Return each text's tone.

    An imported lexicon is counted word by word. The built-in one also reads negation and direction.
    """
    lowered = texts.str.to_lowercase()
    if lexicon is not None and len(lexicon):
        words, owner = _split(lowered, r"\w+")
        positive, negative = (
            words.is_in(lexicon.filter(polarity=polarity)["word"].to_list()).to_numpy()
            for polarity in (1, -1)
        )
    else:
        polarity, owner = _built_in_polarity(lowered)
        positive, negative = polarity > 0, polarity < 0
    good, bad = (np.bincount(owner[found], minlength=len(texts)) for found in (positive, negative))
    return np.asarray((good - bad) / (good + bad + 1))


def _built_in_polarity(texts: pl.Series) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the polarity of the words, and the number of the text that each is in."""
    phrases = PHRASES | spanish_lexicon().phrases
    words, owner = _split(texts.str.replace_many(phrases, leftmost=True), r"[\w%]+(?:[.,]\d+%?)*|[.;:,?!]")
    known = _known_words()
    place = words.cast(pl.Enum(known["word"]), strict=False).to_physical().fill_null(0).to_numpy()
    kinds, language, stops = (known[name].to_numpy()[place] for name in ("kind", "language", "stop"))
    spanish = (np.bincount(owner, weights=language) > 0)[owner]
    clause = np.cumsum(stops) + owner
    polarity = _polarity(kinds, clause, ahead=1)
    if spanish.any():
        polarity[spanish] = _spanish_polarity(words.filter(spanish), clause[spanish], owner[spanish])
    return polarity, owner


@cache
def _known_words() -> pl.DataFrame:
    """Return each word's kind in English, and its sign of language: 1 for Spanish and −1 for English.

    The first row stands for any other word.
    """
    spanish = spanish_lexicon()
    english = {word for word in (*WORDS, *_ENGLISH_MARKERS) if word not in spanish.exact}
    language = dict.fromkeys(english, -1) | dict.fromkeys(spanish.markers - WORDS.keys(), 1)
    words = ["", *sorted({*WORDS, *language, *_PUNCTUATION})]
    return pl.DataFrame(
        {
            "word": words,
            "kind": pl.Series([int(WORDS.get(word, WordKind.NEUTRAL)) for word in words], dtype=pl.Int8),
            "language": pl.Series([language.get(word, 0) for word in words], dtype=pl.Int8),
            "stop": [word in _PUNCTUATION for word in words],
        }
    )


def _spanish_polarity(
    words: pl.Series, clause: NDArray[np.int64], owner: NDArray[np.int64]
) -> NDArray[np.int64]:
    """Return the polarity of the words of Spanish texts, where what moves often follows its verb."""
    lexicon = spanish_lexicon()
    distinct = words.unique()
    place = words.cast(pl.Enum(distinct)).to_physical().to_numpy()
    kinds = np.array([lexicon.kind_of(word) for word in distinct], dtype=np.int8)[place]
    breaks = distinct.is_in(lexicon.breaks).to_numpy()[place]
    counts = ~(distinct.is_in(lexicon.fillers) | distinct.str.contains(r"^[\d%]")).to_numpy()[place]
    polarity = np.zeros(len(words), dtype=np.int64)
    polarity[counts] = _polarity(kinds[counts], (clause + np.cumsum(breaks))[counts], ahead=2)
    # "Gana 20 millones, un 30% menos" is bad news, and "pierde un 30% menos" is good.
    last_scored = np.maximum.accumulate(np.where(polarity != 0, np.arange(len(words)), 0))
    for less in ((words == "menos") & words.shift().str.ends_with("%")).arg_true():
        verb = last_scored[less]
        if owner[verb] == owner[less] and polarity[verb] and less - verb <= _LESS_REACH:
            polarity[verb] = -polarity[verb]
        else:
            polarity[less] = -1
    return polarity


def _split(texts: pl.Series, pattern: str) -> tuple[pl.Series, NDArray[np.int64]]:
    """Return every word, and the number of the text that it is in."""
    words = texts.str.extract_all(pattern).to_frame("word").with_row_index().explode("word").drop_nulls()
    return words["word"], words["index"].cast(pl.Int64).to_numpy()


def _polarity(kinds: NDArray[np.int8], clause: NDArray[np.int64], *, ahead: int) -> NDArray[np.int64]:
    """Return each word's polarity. A burden may come up to `ahead` words after the word that moves it."""

    def near(mask: Mask, *, ahead: int) -> Mask:
        """Return where the mask holds for one of the few words before, or `ahead` after, in the same clause."""
        found = np.zeros_like(mask)
        for distance in range(1, _REACH + 1):
            together = clause[distance:] == clause[:-distance]
            found[distance:] |= mask[:-distance] & together
            if distance <= ahead:
                found[:-distance] |= mask[distance:] & together
        return found

    movement = (kinds == WordKind.UP).astype(np.int64) - (kinds == WordKind.DOWN)
    harm = kinds == WordKind.HARM
    burden = harm | (kinds == WordKind.BURDEN)
    # "Loss narrows" and "cuts costs" are good news, and count once.
    polarity = np.where(near(burden, ahead=ahead), -movement, movement)
    polarity += (kinds == WordKind.GOOD).astype(np.int64) - (kinds == WordKind.BAD)
    moved = near(movement != 0, ahead=_REACH)
    polarity -= harm & ~moved
    return np.asarray(np.where(near(kinds == WordKind.NOT, ahead=0), -polarity, polarity))
