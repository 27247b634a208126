"""This module reads settings from the file and the environment, and lays a call's own over them."""

import difflib
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from citedesk.desk.roles import RESERVED_NAMES
from citedesk.errors import CitedeskError
from citedesk.records.base import Options
from citedesk.records.proofs import StarterFile
from citedesk.settings.desk import DeskOptions
from citedesk.settings.models import Caps, ModelOptions
from citedesk.settings.portfolio import Limits
from citedesk.settings.workspace import FILE, Settings
from citedesk.text.decoding import decode

_O = TypeVar("_O", bound=Options)


def load_settings(home: Path, environment: Mapping[str, str]) -> Settings:
    """Read the workspace's roles and its file, and then the environment over them."""
    variables = {name: environment.get(f"CITEDESK_{name.upper()}") or None for name in Settings.model_fields}
    for variable in (name for name in environment if name.startswith("CITEDESK_")):
        name = variable.removeprefix("CITEDESK_").lower()
        if name not in variables and (near := difflib.get_close_matches(name, variables, n=1, cutoff=0.88)):
            raise CitedeskError(
                "bad_option", f"{variable} is not a setting. Did you mean CITEDESK_{near[0].upper()}?"
            )
    roles = {file.stem: _read(file) for file in sorted((home / "roles").glob("*.toml"))}
    settings = override(Settings(), {"roles": roles or None}, f" in {home / 'roles'}")
    settings = override(settings, _read(home / FILE), f" in {home / FILE}")
    return override(settings, variables, " in the environment")


def given(overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Return the overrides that have a value. None leaves a setting as it is."""
    return {name: value for name, value in overrides.items() if value is not None}


def override(options: _O, overrides: Mapping[str, Any], origin: str = "") -> _O:
    """Return the options with these changes. `origin` tells an error's reader where the changes came from."""
    if not given(overrides):
        return options
    try:
        changed = options.model_validate(options.model_dump(exclude_unset=True) | given(overrides))
    except ValidationError as error:
        raise CitedeskError("bad_option", _explain(error, origin, type(options))) from None
    if isinstance(changed, DeskOptions) and (taken := changed.roles.keys() & RESERVED_NAMES):
        raise CitedeskError("bad_option", f"Bad value for roles{origin}: the name {min(taken)} is taken.")
    return changed


def provider_settings(settings: Settings, name: str) -> dict[str, Any]:
    """Return a `[providers]` table as overrides. Its caps can lower the workspace's, and never raise them."""
    if name not in settings.providers:
        raise CitedeskError("bad_option", f"There is no provider {name!r}. Add [providers.{name}] to {FILE}.")
    table = settings.providers[name]
    checked = override(ModelOptions(), table, f" under [providers.{name}]")
    return table | checked.caps.lowered_to(settings.caps)._asdict()


def provider_caps(settings: Settings, model: str) -> Caps:
    """Return the lowest caps of the `[providers]` tables that offer a model."""
    caps = Caps()
    for name in settings.providers_of(model):
        caps = caps.lowered_to(Caps.of(provider_settings(settings, name)))
    return caps


def under_current_caps(resumed: Settings, recorded: Caps, workspace: Settings, asked: Caps) -> Settings:
    """Return the settings with which earlier work goes on.

    A cap that was just asked for holds. Otherwise it is the lower of the recorded one and the workspace's.
    """
    caps = recorded.lowered_to(workspace.caps)._asdict() | given(asked._asdict())
    return override(resumed, caps | {"prices": workspace.prices | resumed.prices})


def write_starter(home: Path) -> StarterFile:
    """Write a commented file of the usual settings. One that exists is left as it is."""
    home.mkdir(parents=True, exist_ok=True)
    try:
        with (home / FILE).open("xb") as file:
            file.write(files("citedesk.runtime").joinpath("starter.toml").read_bytes())
    except FileExistsError:
        return StarterFile(file=str(home / FILE), written=False)
    return StarterFile(file=str(home / FILE), written=True)


def _read(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(decode(path.read_bytes(), name=path)) if path.is_file() else {}
    except (tomllib.TOMLDecodeError, OSError) as error:
        raise CitedeskError("bad_config", f"{path} is not valid TOML: {error}.") from None
    return {key.replace("-", "_"): value for key, value in table.items()}


def _explain(error: ValidationError, origin: str, kind: type[Options]) -> str:
    """The message never quotes the value, which could be a key in the wrong place."""
    fault = error.errors()[0]
    name = ".".join(str(part) for part in fault["loc"] if isinstance(part, str))
    if name in Limits.model_fields and fault["type"] == "less_than_equal":
        return f"Bad value for {name}{origin}: it is a share of the portfolio, so write 0.1 for 10%."
    if name == "lang" and fault["type"] != "extra_forbidden":
        return f"Bad value for lang{origin}: give a language code such as en or es."
    if fault["type"] != "extra_forbidden":
        why = fault["ctx"]["error"] if fault["type"] == "value_error" else fault["msg"]
        return f"Bad value for {name}{origin}: {why}." if name else f"Bad settings{origin}: {why}."
    if "key" in name or "token" in name.split("_"):
        return f"{name}{origin} is not a setting. Keys go in the environment or in .env."
    if near := difflib.get_close_matches(name, kind.model_fields, n=1):
        return f"{name}{origin} is not a setting. Did you mean {near[0]}?"
    return f"{name}{origin} is not a setting. `citedesk init` writes a file of the usual ones."
