"""This module runs a Hugging Face model for natural language inference (NLI) as a verifier, in this process.

It answers the requests of `models/judge.py` in the form that a chat model does.
"""

import asyncio
import json
import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from citedesk.errors import CitedeskError, missing_extra
from citedesk.models.interface import Reply, Request
from citedesk.records.runs import Usage
from citedesk.settings.models import NLI
from citedesk.text.formatting import one_line

try:
    import torch
    import transformers
except ImportError as missing:
    raise missing_extra("A local verifier", "verifier") from missing

CONTRADICTED_OVER, SUPPORTED_OVER = 0.5, 0.9
_LONGEST_PAIR = 512
"""A premise and its statement are cut to this many tokens, or to the model's own limit."""
_PAIRS_AT_ONCE = 8
_FIX = "Give an NLI model such as nli:facebook/bart-large-mnli, or nli: and its folder."
_LOADING = threading.Lock()


class Scores(NamedTuple):
    """These are the probabilities that a model gives one pair, and the tokens that it read."""

    contradiction: float
    entailment: float
    tokens: int


class NliModel:
    """This is an `nli:` model. It costs nothing, and works in a thread."""

    def __init__(self, source: str) -> None:
        self.name = NLI + source
        with _LOADING:
            self._classifier = _load(source)

    async def complete(self, request: Request) -> Reply:
        cases = json.loads(request.prompt)
        pairs = {
            key: (" ".join(case["excerpts"].values()), case["statement"])
            for key, case in cases.items()
            if case["excerpts"]
        }
        scored = dict(zip(pairs, await self._score(list(pairs.values())), strict=True))
        answers = {key: await self._answer(case, scored.get(key)) for key, case in cases.items()}
        tokens = sum(scores.tokens for scores in scored.values())
        return Reply(json.dumps(answers), Usage(calls=1, input_tokens=tokens))

    def cost(self, usage: Usage) -> float:
        return 0.0

    async def close(self) -> None:
        """The weights stay loaded for the next run."""

    async def _answer(self, case: dict[str, Any], scores: Scores | None) -> dict[str, Any]:
        """Turn scores into a finding. The scores go along, so that the journal has them."""
        if scores is None:
            return {"finding": "undecided", "excerpt": 0}
        finding, excerpt = "supported" if scores.entailment > SUPPORTED_OVER else "undecided", 0
        if scores.contradiction > CONTRADICTED_OVER:
            finding, excerpt = "contradicted", await self._most_contrary(case)
        return {
            "finding": finding,
            "excerpt": excerpt,
            "contradiction": round(scores.contradiction, 3),
            "entailment": round(scores.entailment, 3),
        }

    async def _most_contrary(self, case: dict[str, Any]) -> int:
        """Return the number of the excerpt that, taken alone, most contradicts a statement."""
        if len(case["excerpts"]) == 1:
            return 1
        alone = await self._score([(text, case["statement"]) for text in case["excerpts"].values()])
        return 1 + alone.index(max(alone, key=lambda scores: scores.contradiction))

    async def _score(self, pairs: Sequence[tuple[str, str]]) -> list[Scores]:
        """Pairs of like length go together, which saves padding. A run can be interrupted between batches."""
        ordered = sorted(set(pairs), key=lambda pair: (len(pair[0]) + len(pair[1]), pair))
        found: dict[tuple[str, str], Scores] = {}
        for first in range(0, len(ordered), _PAIRS_AT_ONCE):
            batch = ordered[first : first + _PAIRS_AT_ONCE]
            found.update(zip(batch, await asyncio.to_thread(self._classifier.score, batch), strict=True))
        return [found[pair] for pair in pairs]


class _Classifier:
    """The loaded model and its tokenizer score one batch at a time."""

    def __init__(self, source: str) -> None:
        config = _config(source)
        contradiction = _label(config, "contradict")
        if contradiction is None:
            raise ValueError("it is not a classifier with a contradiction label.")
        self._contradiction, self._entailment = contradiction, _label(config, "entail")
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        self._model, loading = transformers.AutoModelForSequenceClassification.from_pretrained(
            source, trust_remote_code=False, dtype=torch.float32, output_loading_info=True
        )
        if loading["missing_keys"]:  # they would be filled at random
            raise ValueError(f"its weights lack {min(loading['missing_keys'])}.")
        self._model.to("cuda" if torch.cuda.is_available() else "cpu").eval()
        positions = getattr(config, "max_position_embeddings", _LONGEST_PAIR) - 2
        self._longest = min(_LONGEST_PAIR, positions, self._tokenizer.model_max_length)
        self._lock = threading.Lock()

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[Scores]:
        """Score each premise with its statement. A pair that had to be cut cannot be found entailed."""
        with self._lock, torch.inference_mode():
            inputs = self._tokenizer(
                [premise for premise, _ in pairs],
                [statement for _, statement in pairs],
                truncation=True,
                max_length=self._longest,
                padding=True,
                split_special_tokens=True,  # "</s>" in a source is text
                return_tensors="pt",
            )
            rows = self._model(**inputs.to(self._model.device)).logits.softmax(dim=-1).tolist()
            lengths = inputs["attention_mask"].sum(dim=-1).tolist()
        return [
            Scores(
                row[self._contradiction],
                0.0 if self._entailment is None or length >= self._longest else row[self._entailment],
                length,
            )
            for row, length in zip(rows, lengths, strict=True)
        ]


def is_nli_model(source: str) -> bool:
    """Say whether a hub name or a folder holds a classifier with a contradiction label."""
    try:
        return _label(_config(source), "contradict") is not None
    except (OSError, ValueError) as error:
        raise _cannot_load(source, error) from error


def _config(source: str) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)


def _label(config: Any, start: str) -> int | None:
    """Return the place of the label that starts so. Models order their labels differently."""
    return next((int(at) for at, name in config.id2label.items() if name.lower().startswith(start)), None)


@lru_cache(maxsize=1)
def _load(source: str) -> _Classifier:
    try:
        return _Classifier(source)
    except (OSError, ValueError) as error:
        raise _cannot_load(source, error) from error


def _cannot_load(source: str, error: Exception) -> CitedeskError:
    return CitedeskError("unknown_model", f"Cannot load {source!r}: {one_line(str(error), 200)} {_FIX}")
