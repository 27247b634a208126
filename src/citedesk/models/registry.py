"""This module opens a model by its name. The heavy libraries load only here, and only when needed."""

import importlib
import os
from collections.abc import Mapping
from pathlib import Path

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.models.interface import Model
from citedesk.models.keys import key_variables
from citedesk.models.scripted import Scripted
from citedesk.records.runs import Usage
from citedesk.settings.models import NLI, ModelOptions


def open_model(name: str, options: ModelOptions, environment: Mapping[str, str]) -> Model:
    """Return the named model, or raise a `CitedeskError` that says why it cannot be used."""
    kind, _, model_id = name.partition(":")
    if not kind or not model_id:
        forms = (
            "rules, simulated, PROVIDER:NAME (anthropic, openai, google, ollama, …), compat:NAME or local:ID"
        )
        raise CitedeskError("unknown_model", f"{name[:60]!r} is not a model. Write {forms}.")
    if name.startswith(NLI):
        raise CitedeskError("unknown_model", f"{name[:60]!r} cannot write. Give it to --verifier instead.")
    model: Model
    if kind == "local":
        from citedesk.models.local import LocalModel

        model = LocalModel(name, options)
    else:
        from citedesk.models.provider import ProviderModel

        model = ProviderModel(name, options, environment)
    if options.max_cost is not None and model.cost(Usage(input_tokens=1)) is None:
        table = f'[prices."{name}"]'
        fix = "Check its spelling, use --max-calls, "
        fix += f"or give its input and output USD per million tokens under {table} in citedesk.toml."
        raise CitedeskError(
            "unknown_price",
            f"--max-cost cannot be kept: the price of {name} is unknown. {fix}",
            in_app=Phrase(
                "The price of {model} is unknown, so its cost cannot be capped. "
                "Cap the number of calls instead, or give its price under [prices] in citedesk.toml.",
                model=name,
            ),
        )
    return model


def preload(name: str) -> None:
    """Import the library that a server's model will need, so that this can be done beside other work."""
    if ":" in name and not name.startswith("local:"):
        importlib.import_module("citedesk.models.provider")


def open_verifier(
    name: str, options: ModelOptions, environment: Mapping[str, str], *, prices_only: bool = False
) -> Model:
    """Return the model that the `verifier` setting names. An NLI model may be named without its `nli:`."""
    is_folder = Path(name).expanduser().is_dir()
    source = name if is_folder else name.removeprefix(NLI).removeprefix("local:")
    if not is_folder and (not source or not {":", "/"} & set(name)):
        forms = "nli:facebook/bart-large-mnli, nli:FOLDER, PROVIDER:NAME, compat:NAME or local:ID"
        raise CitedeskError("unknown_model", f"{name[:60]!r} cannot be the verifier. Write {forms}.")
    if not is_folder and source == name and ":" in name:
        return (price_list if prices_only else open_model)(name, options, environment)
    if prices_only:
        return Scripted(name=name)
    from citedesk.models.nli import NliModel, is_nli_model

    source = os.path.expanduser(source)  # noqa: PTH111 (a hub's name must keep its slash on Windows)
    if name.startswith("local:") and not is_nli_model(source):
        return open_model(name, options, environment)
    return NliModel(source)


def price_list(name: str, options: ModelOptions, environment: Mapping[str, str]) -> Model:
    """Return a model that is fit only to be asked its prices. No key is needed, and no weights are loaded."""
    if name.startswith("local:"):
        return Scripted(name=name)
    unused = {
        key_variables(name.partition(":")[0])[0]: "unused",
        "AZURE_OPENAI_ENDPOINT": "https://unused.invalid",
    }
    return open_model(name, options, {**unused, **environment})
