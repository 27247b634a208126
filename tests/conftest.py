import gc
import json
import os
import shutil
import subprocess
import sys
import uuid
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
import typer
from hypothesis import HealthCheck, settings

from citedesk import Workspace
from citedesk.cli import main
from tests.support.markets import full_market, load
from tests.support.model_server import ModelServer

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
gc.set_threshold(50_000, 20, 100)  # at the default, a fifth of the time goes on collecting
typer.main.get_command = cache(
    typer.main.get_command
)  # or each command that is run builds all the others again

SLOWEST_FILES = {"test_local.py", "test_real_ollama.py", "test_soak.py", "test_docs.py", "test_no_future.py"}


def pytest_collection_modifyitems(items):
    """Start the longest tests first, so that no worker is left to finish one while the others are idle."""
    items.sort(key=lambda item: item.path.name not in SLOWEST_FILES)


@pytest.fixture(autouse=True)
def _isolated(monkeypatch, tmp_path):
    """No test sees the developer's keys, settings or workspace, or waits out a real back-off."""
    for name in os.environ:
        if name.endswith(("_API_KEY", "_BASE_URL", "_AUTH_TOKEN")) or (
            name.startswith("CITEDESK_") and "TEST" not in name
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("CITEDESK_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("citedesk.models.caller.FIRST_WAIT", 0.001)
    monkeypatch.setattr("citedesk.ingest.vendors.client.FIRST_WAIT", 0.001)


@pytest.fixture(autouse=True)
def _depth(request, monkeypatch, _isolated):
    """A test that has the mock server runs the short desk, unless it asks for another depth.

    It is set in the environment, where it reaches every workspace and process and no command refuses it.
    """
    asked = set(request.fixturenames)
    if asked & {"server", "quick_depth"} and "default_depth" not in asked:
        monkeypatch.setenv("CITEDESK_DEPTH", "quick")


@pytest.fixture
def quick_depth():
    """Have a test with no server run the short desk."""


@pytest.fixture
def default_depth():
    """Leave the depth at its default in a test that has the server."""


@pytest.fixture
def empty():
    return Workspace()


@pytest.fixture(scope="session")
def _market_store(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("market"))
    load(workspace, full_market())
    return workspace.home / "store"


@pytest.fixture
def workspace(empty, _market_store):
    """Holds `full_market()`."""
    shutil.copytree(_market_store, empty.home / "store")
    return empty


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture
def postgres():
    """The address of a new, empty database."""
    if not (server := os.environ.get("CITEDESK_TEST_POSTGRES")):
        pytest.skip("set CITEDESK_TEST_POSTGRES to a server's address (see CONTRIBUTING.md)")
    import psycopg

    name = f"citedesk_test_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        yield f"{server.rpartition('/')[0]}/{name}"
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("CITEDESK_TEST_DATA"):
        pytest.skip("set CITEDESK_TEST_DATA to the folder of public data sets (see CONTRIBUTING.md)")
    return Path(os.environ["CITEDESK_TEST_DATA"])


@pytest.fixture(scope="session")
def dow(data, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("dow"))
    workspace.import_data(data / "dow-2025")
    return workspace


@pytest.fixture(scope="session")
def course(data, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("course"))
    workspace.import_data(data / "course-sample")
    return workspace


@dataclass
class Finished:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run a command in this process."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Finished(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def spawn():
    """Start a command in a process of its own."""
    started = []

    def start(*arguments, **variables):
        command = [sys.executable, "-m", "citedesk", *map(str, arguments)]
        pipe = subprocess.PIPE
        started.append(
            subprocess.Popen(command, env=os.environ | variables, stdin=pipe, stdout=pipe, stderr=pipe)
        )
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()
