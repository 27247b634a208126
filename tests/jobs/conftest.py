import pytest

from citedesk.flows.jobs.registry import JOB_KINDS
from tests.support.job_processes import KINDS


@pytest.fixture(autouse=True)
def _small_kinds(monkeypatch):
    for name, handler in KINDS.items():
        monkeypatch.setitem(JOB_KINDS, name, handler)


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    """The `database` setting, for each kind of journal."""
    return request.getfixturevalue("postgres") if request.param == "postgres" else None
