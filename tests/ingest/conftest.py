"""These fixtures put a loopback server in the place of every vendor."""

import gzip
import json

import pytest

from citedesk import Workspace
from tests.ingest.helpers import CONTACT, KEY
from tests.support.vendor_server import VendorServer


@pytest.fixture(scope="session")
def _yahoo_cache(tmp_path_factory):
    """yfinance keeps its databases open for the whole process, so their folder has to outlast each test."""
    import yfinance

    yfinance.set_tz_cache_location(str(tmp_path_factory.mktemp("yfinance")))


@pytest.fixture
def vendors(empty, _yahoo_cache):
    server = VendorServer()
    empty.home.mkdir(exist_ok=True)
    (empty.home / "citedesk.toml").write_text(server.configuration())
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def keyed(vendors, monkeypatch):
    for name in ("ALPHAVANTAGE", "FINNHUB", "FRED"):
        monkeypatch.setenv(f"{name}_API_KEY", KEY)
    monkeypatch.setenv("CITEDESK_SEC_CONTACT", CONTACT)
    return Workspace()


@pytest.fixture
def recorded(data):
    def read(name):
        content = next(data.glob(f"**/{name}")).read_bytes()
        return json.loads(gzip.decompress(content) if name.endswith(".gz") else content)

    return read


@pytest.fixture
def read(empty, tmp_path):
    """Imports one file with this name and text, and returns its report."""

    def import_one(name, text, **options):
        (tmp_path / name).write_text(text if isinstance(text, str) else json.dumps(text), encoding="utf-8")
        return empty.import_data(tmp_path / name, **options).files[0]

    return import_one
