from datetime import UTC, datetime

import pytest

from citedesk import CitedeskError
from citedesk.evidence.gather import GathererCache
from citedesk.tools.clock import Clock
from tests.support.markets import DAY


def test_another_server_is_never_asked_for_a_close_after_the_cutoff(workspace):
    morning = datetime(2024, 6, 14, 15, tzinfo=UTC)
    clock = Clock(workspace._runtime.present, GathererCache(), workspace.settings, morning)
    assert clock.as_of_for_others(None) == clock.as_of_for_others(DAY) == morning.isoformat()
    assert clock.as_of_for_others("2024-06-13") == "2024-06-13"
    with pytest.raises(CitedeskError, match="after the cutoff"):
        clock.as_of_for_others("2024-06-17")
