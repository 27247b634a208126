from tests.support.soak import NAMED, soak


def test_every_fault_and_kill_ends_in_a_named_outcome_with_every_call_accounted_for(workspace):
    found = soak(workspace, runs=60, kills=3)
    assert found.interrupted > 0
    assert found.outcomes.total() == 60
    assert len(found.faults) == 9
    assert {"published", "success"} <= found.outcomes.keys() <= NAMED
    assert found.depths.keys() == {"quick", "full"}
    assert found.unaccounted == 0
    assert found.unchecked == 0
    assert found.batches.outcomes.total() == 3
    assert found.batches.outcomes.keys() <= {"published", "error"}
    assert found.batches.left_out > 0
    assert found.batches.faults.total() > 0
