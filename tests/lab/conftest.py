import pytest

from tests.lab.helpers import SPAN
from tests.support.markets import sample
from tests.support.model_server import varied


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """This market has splits, dividends, symbol changes, a delisting and copies."""
    return sample(tmp_path_factory.mktemp("small"), companies=40, years=3)


@pytest.fixture
def run(workspace, server):
    """Return a function that backtests the mock model over three weeks."""
    server.behave = varied

    def backtest(**settings):
        server.calls.clear()
        return workspace.backtest(**SPAN | server.options | {"pack": 6} | settings)

    return backtest
