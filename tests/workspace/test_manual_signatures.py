"""Every signature that docs/api.md writes is the code's own."""

import inspect
import re
from pathlib import Path

import citedesk

MANUAL = Path(__file__).parents[2] / "docs/api.md"
CALLBACKS = {"confirm"}
"""The reader writes these functions, so the code has no signature for them."""


def callable_named(name):
    """Find a method of `Workspace`, a public function or class, or a method such as `runs.list`."""
    owner, _, member = name.rpartition(".")
    if owner:
        return getattr(getattr(citedesk, owner[0].upper() + owner[1:]), member)
    return getattr(citedesk.Workspace, name, None) or getattr(citedesk, name)


def as_the_manual_writes(function):
    """Return the signature without `self`, the types, and the defaults of keyword-only arguments."""
    parameters = [
        p.replace(annotation=p.empty, default=p.empty if p.kind is p.KEYWORD_ONLY else p.default)
        for p in inspect.signature(function).parameters.values()
        if p.name != "self"
    ]
    return str(inspect.Signature(parameters))


def test_every_signature_in_the_manual_matches_the_code():
    prose = re.sub(r"^```.*?^```", "", MANUAL.read_text(encoding="utf-8"), flags=re.S | re.M)
    written = [found for found in re.findall(r"`([\w.]+)(\([^`]*\))`", prose) if found[0] not in CALLBACKS]
    assert len(written) > 100
    assert written == [(name, as_the_manual_writes(callable_named(name))) for name, _ in written]
