"""Derive the settings' keyword types and their tables in the manual. `make settings` writes both."""

import re
from datetime import date
from pathlib import Path
from types import UnionType
from typing import Literal, get_args, get_origin

from citedesk.records.base import Options
from citedesk.settings.backtest import BacktestOptions
from citedesk.settings.declaring import settings_of
from citedesk.settings.desk import BriefOptions, DeskOptions, HorizonOptions, NoteOptions, SavedRuleOptions
from citedesk.settings.fetch import FetchOptions
from citedesk.settings.models import ModelOptions, VerifierOptions
from citedesk.settings.portfolio import PortfolioOptions
from citedesk.settings.signals import EvidenceOptions
from citedesk.settings.tools import AgentOptions, ServerOptions, WebOptions
from citedesk.settings.workspace import Settings

ROOT = Path(__file__).parents[2]
KEYWORDS = ROOT / "src/citedesk/settings/keywords.py"
MANUAL = ROOT / "docs/settings.md"
TABLES = {"workspace": Settings, "backtest": BacktestOptions, "fetch": FetchOptions}
SUBJECTS = {
    "Models": (ModelOptions, VerifierOptions),
    "The desk": (DeskOptions, NoteOptions, HorizonOptions, SavedRuleOptions),
    "Evidence and the rule": (EvidenceOptions,),
    "Briefs": (BriefOptions,),
    "Portfolio": (PortfolioOptions,),
    "The agent and servers": (AgentOptions, ServerOptions, WebOptions),
    "The workspace": (Settings,),
    "Backtests": (BacktestOptions,),
    "Live sources": (FetchOptions,),
}
"""Each heading of the manual's page has the settings of these groups that no earlier heading has."""
HEADER = '''"""These types give the settings as keyword arguments. None leaves a setting as it is.

`make settings` writes this file from the declarations beside it. Do not edit it.
"""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, TypedDict
'''


def keywords_module():
    """Return the source of a TypedDict for each group of settings, which inherit as the groups do."""
    groups = dict.fromkeys(
        group for top in TABLES.values() for group in reversed(top.__mro__) if _is_group(group)
    )
    return "\n\n".join([HEADER, *map(_typed_dict, groups)])


def manual_page():
    """Return the manual's page, with a fresh table between each pair of markers."""
    page = MANUAL.read_text(encoding="utf-8")
    for subject, settings in settings_by_subject().items():
        start, end = f"<!-- {subject}: written by `make settings` -->\n", "<!-- end -->"
        before, rest = page.split(start)
        page = before + start + _table(settings) + end + rest.partition(end)[2]
    return page


def settings_by_subject():
    """Return the settings that go under each heading. An inherited one goes only under the first."""
    found, placed = {}, set()
    for subject, groups in SUBJECTS.items():
        declared = dict.fromkeys(setting for group in groups for setting in settings_of(group).values())
        found[subject] = [setting for setting in declared if setting not in placed]
        placed.update(declared)
    return found


def flag_of(setting):
    """Return a setting's flag in code type, or nothing if it has none."""
    return "" if setting.flag is None else f"`--{setting.name.replace('_', '-')}`"


def _is_group(cls):
    return issubclass(cls, Options) and cls is not Options


def _keywords_name(group):
    return re.sub("Options$", "", group.__name__) + "Keywords"


def _typed_dict(group):
    parents = [parent for parent in group.__bases__ if _is_group(parent)]
    inherited = {name for parent in parents for name in parent.model_fields}
    bases = [*(map(_keywords_name, parents) if parents else ["TypedDict"]), "total=False"]
    heading = f"class {_keywords_name(group)}({', '.join(bases)}):"
    if len(heading) > 110:
        heading = f"class {_keywords_name(group)}(\n" + "".join(f"    {base},\n" for base in bases) + "):"
    fields = [
        f"    {name}: {_as_given(setting.annotation)} | None\n"
        for name, setting in settings_of(group).items()
        if name not in inherited
    ]
    source = f'{heading}\n    """These are the fields of `{group.__name__}`."""\n\n{"".join(fields)}'
    return source.rstrip() + "\n"


def _as_given(annotation):
    """Return the type that a caller may pass, which is wider than the one that is kept."""
    origin = get_origin(annotation)
    if origin is UnionType:
        return " | ".join(map(_as_given, get_args(annotation)))
    if origin is Literal:
        return "str"
    if origin is dict:
        return (
            "str | Mapping[str, float]"
            if get_args(get_args(annotation)[1])[:1] == (float,)
            else "Mapping[str, Any]"
        )
    if origin is tuple:
        numbers = int in get_args(get_args(annotation)[0])
        return "str | int | Sequence[int]" if numbers else "str | Sequence[str]"
    return "str | date" if annotation is date else annotation.__name__


def _table(settings):
    rows = ["| Setting | Flag | Default | Meaning |", "|---|---|---|---|"]
    for setting in settings:
        meaning = setting.meaning
        if setting.choices:
            meaning += f" One of {', '.join(f'`{choice}`' for choice in setting.choices)}."
        if setting.manual:
            meaning += f" [More]({setting.manual})"
        rows.append(f"| `{setting.name}` | {flag_of(setting)} | {setting.default or 'none'} | {meaning} |")
    return "\n".join(rows) + "\n"


if __name__ == "__main__":
    KEYWORDS.write_text(keywords_module(), encoding="utf-8")
    MANUAL.write_text(manual_page(), encoding="utf-8")
