"""This module checks that a Dask cluster's workers run what this process runs.

Work is sent as pickled code, which only the same Python and the same citedesk can be trusted to run.
"""

import platform
from importlib.metadata import version
from typing import Any

from citedesk.errors import CitedeskError
from citedesk.text.formatting import one_line


async def require_matching_workers(client: Any) -> int:
    """Return how many workers an asynchronous Dask client has, or raise if one of them differs from this process."""
    # Functions of the standard library are pickled by name, so any Python can run them.
    pythons = await client.run(platform.python_version, on_error="return")
    releases = await client.run(version, "citedesk", on_error="return")
    python, release = _python_here(), _release_here()
    for worker, their_python in pythons.items():
        theirs = releases.get(worker, release)  # the worker may have left between the two questions
        if (_minor(their_python), theirs) != (python, release):
            installed = f"citedesk {one_line(theirs, 40)}" if isinstance(theirs, str) else "no citedesk"
            raise CitedeskError(
                "worker_mismatch",
                f"A Dask worker has Python {one_line(_minor(their_python), 40)} and {installed}. "
                f"Give every worker Python {python} and citedesk {release}, as here.",
            )
    return len(pythons)


def _python_here() -> str:
    return _minor(platform.python_version())


def _release_here() -> str:
    return version("citedesk")


def _minor(python: object) -> str:
    return ".".join(str(python).split(".")[:2])
