"""Derive the manual's command reference from the command line itself. `make commands` writes it."""

import inspect
import re
import textwrap

import typer

from citedesk.cli.app import app
from citedesk.cli.grouped_help import SUBJECTS
from tests.support.settings_reference import ROOT, flag_of, settings_by_subject

MANUAL = ROOT / "docs/commands.md"
INTRODUCTION = """<!-- `make commands` writes this page from the commands' help texts. Do not edit it. -->
# Commands

This page lists every command, in the order of `citedesk --help`. The [glossary](glossary.md) explains its terms.

Most commands also take settings as flags. Those flags are named here by subject, and [Settings](settings.md)
describes them. `citedesk COMMAND --help` prints everything that one command takes."""
SETTINGS = settings_by_subject()
COMMON_FLAGS = ("--as-of", "--watchlist", "--json")
"""Many commands take these, so they are described once, in the words that `analyze` has for them."""


def manual_page():
    """Return the whole page."""
    root = typer.main.get_command(app)
    common = [option for option in root.commands["analyze"].params if option.opts[0] in COMMON_FLAGS]
    parts = [
        INTRODUCTION,
        _contents(),
        "## Common options",
        "These options go before the command, as in `citedesk --home research data`:",
        _described(root.params),
        "These go after it, wherever its usage shows them:",
        _described(common),
    ]
    for names in SUBJECTS.values():
        for name in names:
            parts += _sections(root.commands[name], [name], {option.help for option in common})
    return "\n\n".join(filter(None, parts)) + "\n"


def _contents():
    rows = ["| To | Use |", "|---|---|"]
    for subject, names in SUBJECTS.items():
        links = ", ".join(f"[{name}](#{name})" for name in names)
        rows.append(f"| {subject} | {links} |")
    return "\n".join(rows)


def _sections(command, path, common_helps):
    """Yield the paragraphs on a command, or on a group and each of its commands."""
    yield f"{'#' * (len(path) + 1)} {' '.join(path)}"
    purpose = [_wrapped(_as_markdown(text)) for text in inspect.cleandoc(command.help).split("\n\n")]
    if hasattr(command, "commands"):
        yield from purpose
        for name, inner in command.commands.items():
            yield from _sections(inner, [*path, name], common_helps)
        return
    shown = [parameter for parameter in command.params if not parameter.hidden]
    common = [parameter for parameter in shown if parameter.help in common_helps]
    own = [parameter for parameter in shown if parameter not in common and not _is_setting(parameter)]
    usage = [_spelling(parameter) for parameter in own if parameter.required or _is_argument(parameter)]
    usage += [f"[{_spelling(option)}]" for option in common]
    if len(usage) < len(shown):
        usage.append("[OPTIONS]")
    yield f"`{' '.join(['citedesk', *path, *usage])}`"
    yield from purpose
    yield _described(own)
    yield _setting_flags(shown)


def _is_argument(parameter):
    return parameter.param_type_name == "argument"


def _stands_for(parameter, setting):
    """A command's own option can share a setting's name, but not its meaning."""
    return parameter.name == setting.name and parameter.help.startswith(setting.meaning)


def _is_setting(parameter):
    return any(_stands_for(parameter, setting) for settings in SETTINGS.values() for setting in settings)


def _spelling(parameter):
    if _is_argument(parameter):
        word = parameter.metavar.strip("[].") + ("..." if parameter.nargs == -1 else "")
        return word if parameter.required else f"[{word}]"
    flags = " / ".join([*parameter.opts, *parameter.secondary_opts])
    return f"{flags} {parameter.metavar}" if parameter.metavar else flags


def _described(parameters):
    items = []
    for parameter in parameters:
        text = f"- `{_spelling(parameter)}`: {_as_markdown(parameter.help)}{_default(parameter)}"
        items.append(_wrapped(text, indent="  "))
    return "\n".join(items)


def _default(parameter):
    if parameter.default is True:
        return " On by default."
    return f" Default: {parameter.default}." if parameter.default else ""


def _setting_flags(parameters):
    """Name a command's setting flags by subject, as a list of those that it has or of those that it lacks."""
    subjects = []
    for subject, settings in SETTINGS.items():
        flagged = [setting for setting in settings if setting.flag is not None]
        taken = [flag_of(s) for s in flagged if any(_stands_for(parameter, s) for parameter in parameters)]
        lacking = [flag_of(setting) for setting in flagged if flag_of(setting) not in taken]
        if not taken:
            continue
        link = f"[{subject.lower()}](settings.md#{subject.lower().replace(' ', '-')})"
        if len(lacking) >= len(taken):
            subjects.append(f"{link} (only {', '.join(taken)})")
        else:
            subjects.append(f"{link} (except {', '.join(lacking)})" if lacking else link)
    return _wrapped(f"Settings: {', '.join(subjects)}.") if subjects else ""


def _as_markdown(text):
    """Put flags and variables in code type, where Markdown leaves their dashes and brackets alone."""
    return re.sub(r"`[^`]*`|(--[a-z-]+|\$?CITEDESK_[\w<>]+)", lambda m: f"`{m[1]}`" if m[1] else m[0], text)


def _wrapped(text, indent=""):
    """A link is never broken across lines."""
    unbreakable = re.sub(r"\[[a-z ]+\]\(", lambda link: link[0].replace(" ", "\0"), text)
    lines = textwrap.wrap(
        unbreakable, 120, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(lines).replace("\0", " ")


if __name__ == "__main__":
    MANUAL.write_text(manual_page(), encoding="utf-8")
