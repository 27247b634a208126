import pytest

from citedesk import DigestStock


@pytest.fixture
def without_survey(request, monkeypatch):
    """Give a digest no reasons from market data. They have tests of their own, and would take most of the time."""
    if "with_survey" not in request.fixturenames:
        monkeypatch.setattr(
            "citedesk.flows.digest.compiling.survey",
            lambda view, tickers, since, settings: [DigestStock(ticker=one, close=1) for one in tickers],
        )


@pytest.fixture
def with_survey():
    """Leave the survey in, for one test of a module that is without it."""
