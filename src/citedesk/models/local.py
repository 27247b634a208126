"""This module runs a Hugging Face model in this process, held to the answer's schema token by token."""

import asyncio
import inspect
import threading
from functools import lru_cache
from typing import Any

from citedesk.errors import CitedeskError, missing_extra
from citedesk.models.interface import ModelError, Reply, Request
from citedesk.records.runs import Usage
from citedesk.settings.models import ModelOptions
from citedesk.text.formatting import one_line

try:
    import llguidance
    import llguidance.hf
    import torch
    import transformers
except ImportError as missing:
    raise missing_extra("A local: model", "local") from missing

_LONGEST_NUMBER = 8
_JSON_STYLE = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


class LocalModel:
    """This is a `local:` model. It costs nothing, and generates in a thread."""

    enumerates_ids = True

    def __init__(self, name: str, options: ModelOptions) -> None:
        self.name = name
        self._temperature = options.temperature or 0.0
        self._weights = _load(name.removeprefix("local:"))

    async def complete(self, request: Request) -> Reply:
        stop = threading.Event()
        try:
            return await asyncio.to_thread(self._weights.generate, request, self._temperature, stop)
        finally:
            stop.set()  # a thread cannot be cancelled, only asked

    def cost(self, usage: Usage) -> float:
        return 0.0

    async def close(self) -> None:
        """The weights stay loaded for the next run."""


class _Weights:
    """The loaded model and its tokenizer write one reply at a time."""

    def __init__(self, source: str) -> None:
        gpu = torch.cuda.is_available()
        half_precision = gpu or torch.backends.cpu.get_cpu_capability() == "AVX512"
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(source)
        self._model = transformers.AutoModelForCausalLM.from_pretrained(
            source, dtype="auto" if half_precision else torch.float32
        )
        self._model.to("cuda" if gpu else "cpu").eval()
        config = self._model.config.get_text_config()
        self._context = _context_of(self._model.config)
        self._vocabulary = llguidance.hf.from_tokenizer(self._tokenizer, n_vocab=config.vocab_size)
        self._digits = {token for text, token in self._tokenizer.get_vocab().items() if text.isdecimal()}
        parameters = inspect.signature(self._model.forward).parameters
        self._cache_argument = "cache" if "cache" in parameters else "past_key_values"
        self._lock = threading.Lock()

    def generate(self, request: Request, temperature: float, stop: threading.Event) -> Reply:
        with self._lock, torch.inference_mode():
            prompt = self._encode(request)
            room = min(request.max_tokens, self._context - len(prompt))
            if room < min(request.max_tokens, 256):
                raise ModelError(
                    "too_long", f"{len(prompt)} prompt tokens leave no room in a context of {self._context}"
                )
            grammar = llguidance.LLMatcher.grammar_from_json_schema(request.schema, overrides=_JSON_STYLE)
            matcher = llguidance.LLMatcher(self._vocabulary, grammar, log_level=0)
            answer: list[int] = []
            pending, cache = prompt, None
            while len(answer) < room and not matcher.is_stopped() and not stop.is_set():
                tokens = matcher.compute_ff_tokens()  # what the schema leaves no choice about
                if not tokens:
                    ids = torch.tensor([pending], device=self._model.device)
                    output = self._model(
                        input_ids=ids, use_cache=True, logits_to_keep=1, **{self._cache_argument: cache}
                    )
                    pending, cache = [], output[self._cache_argument]
                    logits = output.logits[0, -1].float().cpu()
                    if len(answer) > _LONGEST_NUMBER and self._digits.issuperset(answer[-_LONGEST_NUMBER:]):
                        # JSON lets a number run on for ever, and small models do.
                        logits[list(self._digits)] -= 1e4
                    tokens = [_choose(logits, matcher.compute_logit_bias(), temperature)]
                matcher.consume_tokens(tokens)
                pending, answer = pending + tokens, answer + tokens
            usage = Usage(calls=1, input_tokens=len(prompt), output_tokens=len(answer))
            text = self._tokenizer.decode(
                answer, skip_special_tokens=True, clean_up_tokenization_spaces=False
            )
            return Reply(text, usage, "stop" if matcher.is_stopped() else "length")

    def _encode(self, request: Request) -> list[int]:
        text = f"{request.system}\n\n{request.prompt}\n"
        if self._tokenizer.chat_template:
            turns = [
                {"role": "system", "content": request.system},
                {"role": "user", "content": request.prompt},
            ]
            text = self._tokenizer.apply_chat_template(turns, add_generation_prompt=True, tokenize=False)
        return list(self._tokenizer.encode(text, add_special_tokens=False))


def _choose(logits: Any, allowed: bytes, temperature: float) -> int:
    logits = logits.masked_fill(
        torch.frombuffer(bytearray(allowed), dtype=torch.uint8)[: len(logits)] == 0, -torch.inf
    )
    if temperature == 0:
        return int(logits.argmax())
    return int(torch.multinomial(torch.softmax(logits / temperature, dim=-1), 1))


def context_and_parameters(source: str) -> tuple[int | None, int | None]:
    """Return a model's context in tokens and its size, or None for both if it has not been downloaded.

    Only its configuration is read, and no weights are loaded.
    """
    try:
        config = transformers.AutoConfig.from_pretrained(source, local_files_only=True)
        with torch.device("meta"):
            outline = transformers.AutoModelForCausalLM.from_config(config)
    except (OSError, ValueError):
        return None, None
    return _context_of(config), outline.num_parameters()


def _context_of(config: Any) -> int:
    return int(getattr(config.get_text_config(), "max_position_embeddings", 2048))


@lru_cache(maxsize=2)
def _load(source: str) -> _Weights:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return _Weights(source)
    except (OSError, ValueError) as error:
        fix = "Give a Hugging Face id such as HuggingFaceTB/SmolLM2-1.7B-Instruct, or a folder."
        raise CitedeskError(
            "unknown_model", f"Cannot load {source!r}: {one_line(str(error), 200)} {fix}"
        ) from error
