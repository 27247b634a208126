"""This module measures a text's tone as (positive − negative) / (positive + negative + 1)."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from citedesk.market.asof import AsOf
from citedesk.market.prices import Floats, Mask
from citedesk.market.schema import TONES
from citedesk.signals.lexicon import PHRASES, WORDS, WordKind

_BUILT_IN = pl.Series(list(WORDS)), pl.Series([int(kind) for kind in WORDS.values()], dtype=pl.Int8)
_CHUNK = 20_000
_REACH = 3
"""A negation or a burden bears on a word up to this many words away."""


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
        words, owner = _split(
            lowered.str.replace_many(PHRASES, leftmost=True), r"[\w%]+(?:[.,]\d+%?)*|[.;:,?!]"
        )
        kinds = words.replace_strict(*_BUILT_IN, default=0, return_dtype=pl.Int8)
        clause = np.cumsum(words.is_in(list(".;:,?!")).to_numpy()) + owner
        polarity = _polarity(kinds.to_numpy(), clause)
        positive, negative = polarity > 0, polarity < 0
    good, bad = (np.bincount(owner[found], minlength=len(texts)) for found in (positive, negative))
    return np.asarray((good - bad) / (good + bad + 1))


def _split(texts: pl.Series, pattern: str) -> tuple[pl.Series, NDArray[np.int64]]:
    """Return every word, and the number of the text that it is in."""
    words = texts.str.extract_all(pattern).to_frame("word").with_row_index().explode("word").drop_nulls()
    return words["word"], words["index"].cast(pl.Int64).to_numpy()


def _polarity(kinds: NDArray[np.int8], clause: NDArray[np.int64]) -> NDArray[np.int64]:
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
    polarity = np.where(near(burden, ahead=1), -movement, movement)
    polarity += (kinds == WordKind.GOOD).astype(np.int64) - (kinds == WordKind.BAD)
    moved = near(movement != 0, ahead=_REACH)
    polarity -= harm & ~moved
    return np.asarray(np.where(near(kinds == WordKind.NOT, ahead=0), -polarity, polarity))
