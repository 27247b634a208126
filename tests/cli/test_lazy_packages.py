"""A command imports less of an SDK, and can still reach all of it."""

import subprocess
import sys

_SCRIPT = """
import sys
from citedesk.cli.lazy_packages import import_sdks_lazily

import_sdks_lazily()
import anthropic, openai

for package in (anthropic.types, anthropic.types.beta, openai.types, openai.types.responses):
    unloaded = [name for name in package.__all__ if name not in vars(package)]
    assert unloaded, f"{package.__name__} was imported whole"
    for name in unloaded:
        getattr(package, name)
    assert not hasattr(package, "NoSuchType")
"""


def test_every_name_of_a_lazy_package_can_still_be_had():
    done = subprocess.run([sys.executable, "-c", _SCRIPT], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
