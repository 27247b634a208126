"""Pack a workspace as an archive in `tests/released`, which is named by the version in `pyproject.toml`."""

import json
import os
import shutil
import socket
import sqlite3
import sys
import tempfile
import tomllib
import zipfile
from contextlib import closing, contextmanager
from pathlib import Path

from citedesk import Workspace

REPOSITORY = Path(__file__).parents[2]
MOCK_KEY = "key-for-the-mock"
_LEFT_OUT = (".lock", "-wal", "-shm", ".pyc")


def archives(name, after=None):
    """Return the archives of this name. With `after`, leave out that first release's, which lacks what came later."""
    found = sorted(REPOSITORY.glob(f"tests/released/{name}-*.zip"))
    return [path for path in found if path.stem != f"{name}-{after}"]


def declare_version(folder, version):
    """Make citedesk report this version while the folder is first on the path, whichever one is installed."""
    metadata = folder / f"citedesk-{version}.dist-info/METADATA"
    metadata.parent.mkdir()
    metadata.write_text(f"Metadata-Version: 2.1\nName: citedesk\nVersion: {version}\n", encoding="utf-8")


@contextmanager
def archived(name):
    """Yield an empty workspace, and a dict for what later releases should find in it. Then pack them both.

    Runs record the paths of their files, so the workspace is in a folder whose name says nothing of this machine. That
    folder is removed, so that no test can come to depend on it.
    """
    version = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    target = REPOSITORY / f"tests/released/{name}-{version}.zip"
    if target.exists():
        sys.exit(f"{target} exists. If {version} has not been released yet, delete it first.")
    folder = Path(tempfile.gettempdir(), f"citedesk-{name}")
    folder.mkdir()
    try:
        declare_version(folder, version)
        _isolate(folder)
        workspace, expected = Workspace(folder / "home"), {}
        workspace.home.mkdir(exist_ok=True)
        yield workspace, expected
        (workspace.home / "expected.json").write_text(json.dumps(expected, indent=1), encoding="utf-8")
        _pack(workspace.home, target)
    finally:
        shutil.rmtree(folder)
    print(f"{target.name}: {target.stat().st_size:,} bytes")


def _isolate(folder):
    """Drop the developer's keys and settings, here and in child processes. The short desk keeps the archive small."""
    for name in list(os.environ):
        if name.startswith("CITEDESK_") or name.endswith(("_API_KEY", "_BASE_URL", "_AUTH_TOKEN")):
            del os.environ[name]
    sys.path.insert(0, str(folder))
    os.environ.update(
        PYTHONPATH=os.pathsep.join(sys.path), CITEDESK_DEPTH="quick", ANTHROPIC_API_KEY=MOCK_KEY
    )
    os.chdir(folder)


def _pack(home, target):
    shutil.rmtree(home / "incoming", ignore_errors=True)
    for database in home.glob("*.sqlite"):
        with closing(sqlite3.connect(database)) as connection:
            connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
    files = [path for path in sorted(home.rglob("*")) if path.is_file() and path.parent.name != "locks"]
    files = [path for path in files if not path.name.endswith(_LEFT_OUT)]
    for private in (
        MOCK_KEY,
        f"{REPOSITORY}/",
        f"{sys.prefix}/",
        f"{Path.home()}/",
        f'"{socket.gethostname()}"',
    ):
        if holders := [path.name for path in files if private.encode() in path.read_bytes()]:
            sys.exit(f"The archive was not made, because {private} is in {', '.join(holders)}.")
    with zipfile.ZipFile(target, "x", zipfile.ZIP_LZMA) as archive:
        for path in files:
            archive.write(path, path.relative_to(home))
