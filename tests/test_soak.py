from tests.support.soak import NAMED, soak


def test_every_fault_and_kill_ends_in_a_named_outcome_with_every_call_accounted_for(workspace):
    found = soak(workspace, runs=40, kills=3)
    assert found.interrupted > 0
    assert found.outcomes.total() >= 40
    assert len(found.faults) == 9
    assert {"published", "success"} <= found.outcomes.keys() <= NAMED
    assert found.kinds.keys() == {"analyze", "brief", "chat", "digest"}
    assert found.depths.keys() == {"quick", "full"}
    assert found.notes_of_digests == found.kinds["digest"]
    assert found.jobs.keys() == {"done"}
    assert found.jobs_over_cap == 0
    assert found.unaccounted == found.unchecked == found.unverified == 0

    batches = found.batches
    assert batches.outcomes.total() == 3
    assert batches.outcomes.keys() <= {"published", "error"}
    assert batches.left_out > 0
    assert batches.faults.total() > 0
    assert batches.unaccounted == batches.paid_twice == batches.unverified == 0
