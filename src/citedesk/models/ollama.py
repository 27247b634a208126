"""This module asks an Ollama server, through its own API, how much context it gives a model.

Its Chat Completions API neither tells the context nor takes one. None of these requests makes a token.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from citedesk.models.addresses import OLLAMA_ADDRESS, provider_address
from citedesk.models.keys import key_for
from citedesk.settings.models import ModelOptions

_SECONDS_TO_LIST = 5


class ServedModel(NamedTuple):
    """This is what Ollama says of a model. None means that it did not say."""

    context: int | None = None
    parameters: int | None = None


@dataclass(frozen=True)
class OllamaApi:
    """This is where Ollama's own API would be, beside the address at which a model is called."""

    address: str
    model: str
    timeout: float
    key: str | None = field(default=None, repr=False)
    may_load: bool = True
    """Only a loaded model has a context. A quote is no reason to load one."""

    @classmethod
    def beside(
        cls, name: str, options: ModelOptions, environment: Mapping[str, str], *, may_load: bool
    ) -> "OllamaApi | None":
        """Return the API for a model that Ollama might be serving, and None for any other."""
        kind, _, model = name.partition(":")
        address = options.base_url
        if kind == "ollama":
            address = provider_address(kind, options, environment) or OLLAMA_ADDRESS
        if kind not in ("ollama", "compat") or address is None:
            return None
        root = address.rstrip("/").removesuffix("/v1")
        return cls(root, model, options.timeout, key_for(kind, environment), may_load)

    async def describe(self) -> ServedModel | None:
        """Return what the server says of the model, or None if it does not answer as Ollama does."""
        import httpx2

        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        async with httpx2.AsyncClient(headers=headers) as http:

            async def ask(method: str, path: str, timeout: float = self.timeout) -> dict[str, Any]:
                body = {"model": self.model} if method == "POST" else None
                try:
                    response = await http.request(method, self.address + path, json=body, timeout=timeout)
                    reply = response.json() if response.status_code == 200 else None
                except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, RecursionError):
                    return {}  # the call that follows says what is wrong with the server
                return reply if isinstance(reply, dict) else {}

            loaded = await ask("GET", "/api/ps", min(self.timeout, _SECONDS_TO_LIST))
            if not isinstance(loaded.get("models"), list):
                return None
            shown = await ask("POST", "/api/show")
            if self.may_load and not shown.get("remote_host"):
                # With no prompt this loads the model as our calls will, even if someone had loaded it otherwise.
                await ask("POST", "/api/generate")
                loaded = await ask("GET", "/api/ps")
        details = shown.get("model_info")
        details = details if isinstance(details, dict) else {}
        trained = _count(details.get(f"{details.get('general.architecture')}.context_length"))
        context = (
            trained if shown.get("remote_host") else self._context_in(loaded) or _num_ctx(shown, trained)
        )
        return ServedModel(context, _count(details.get("general.parameter_count")))

    def _context_in(self, loaded: Mapping[str, Any]) -> int | None:
        names = (self.model.lower(), f"{self.model.lower()}:latest")
        listed = loaded.get("models")
        for entry in listed if isinstance(listed, list) else ():
            if isinstance(entry, dict) and str(entry.get("name") or entry.get("model")).lower() in names:
                return _count(entry.get("context_length"))
        return None


def _num_ctx(shown: Mapping[str, Any], trained: int | None) -> int | None:
    """Return the context that the model's Modelfile sets. Ollama gives no more than it was trained for."""
    found = re.search(r"^num_ctx\s+(\d{1,9})\s*$", str(shown.get("parameters")), re.M)
    if found is None:
        return None
    return _count(min(int(found[1]), trained or int(found[1])))


def _count(value: object) -> int | None:
    return value if isinstance(value, int) and value > 0 else None
