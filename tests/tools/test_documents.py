import asyncio
import json
from datetime import UTC, datetime

import pytest

from citedesk import CitedeskError
from citedesk.evidence.gather import GathererCache
from citedesk.market.asof import AsOf
from citedesk.market.store import Store
from citedesk.tools.clock import Clock
from citedesk.tools.loading import BUILT_IN
from citedesk.tools.registry import LONGEST_RESULT
from tests.support.answers import check_against
from tests.support.library import add, annual_report
from tests.support.markets import CUTOFF


def call(workspace, name, **arguments):
    market = AsOf(Store(workspace.home / "store").snapshot(), datetime.now(UTC))
    clock = Clock(lambda: market, GathererCache(), workspace.settings, CUTOFF)
    return asyncio.run(BUILT_IN[name].run(BUILT_IN[name].validate(arguments), clock))


def test_the_tools_see_nothing_after_the_clock(empty):
    add(empty, "acme.txt", annual_report(), "2024-02-01")
    add(empty, "later.md", "More skates exploded.", "2024-08-01")
    (found,) = call(empty, "search", query="exploded")["results"]
    assert call(empty, "passage", id=found["id"])["passage"] == found
    with pytest.raises(CitedeskError, match="No passage"):
        call(empty, "passage", id=empty.search("exploded", form="note").results[0].id)


def test_a_result_always_fits_through_the_gate(empty):
    sections = (
        f"# Part {n}\n\n" + " ".join(f'The "anvil" {n} weighs {k} tons.' for k in range(48))
        for n in range(25)
    )
    add(empty, "long.md", "\n\n".join(sections), "2024-02-01")
    found = call(empty, "search", query="anvil", limit=20)
    assert len(json.dumps(found, separators=(",", ":"))) <= LONGEST_RESULT
    assert f"best {len(found['results'])} results" in found["notes"][0]


def test_an_answer_is_grounded_by_the_results_and_not_by_the_query(empty):
    add(empty, "acme.txt", annual_report(), "2024-02-01")
    found = call(empty, "search", query="damages of $95 million")
    check, cited = (
        check_against(empty, ("search", {"query": found["query"]}, found)),
        found["results"][0]["id"],
    )
    assert not check.faults_in(f"The plaintiff seeks damages of $90 million [{cited}].")
    assert check.faults_in(f"The plaintiff seeks damages of $95 million [{cited}].")
    assert check.faults_in("A customer has sued [d0123456789abx4].")
