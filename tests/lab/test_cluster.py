"""A backtest can be spread over a Dask cluster."""

import os
import threading

from citedesk import Workspace
from tests.lab.helpers import CALLS_A_PACK, PRICED, SPAN, TWO_PACKS
from tests.support.model_server import varied


def test_a_cluster_gives_the_local_result_though_a_worker_is_killed(workspace, postgres, server, run):
    import psutil
    from distributed import Client, LocalCluster

    local, shared = run(max_cost=5, **PRICED, **TWO_PACKS), Workspace(database=postgres)
    server.calls.clear()
    options = {"n_workers": 2, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        process_ids, killed, one_at_a_time = client.run(os.getpid), [], threading.Lock()

        def behave(call):
            with one_at_a_time:  # no call is answered until a worker that has work is killed
                if len(server.calls) > 25 and not killed:
                    busy = next(worker for worker, tasks in client.processing().items() if tasks)
                    psutil.Process(process_ids[busy]).kill()
                    killed.append(busy)
            return varied(call)

        server.behave = behave
        spread = shared.backtest(
            **SPAN,
            **server.options,
            **PRICED,
            **TWO_PACKS,
            max_cost=5,
            concurrency=16,
            scheduler=cluster.scheduler_address,
        )
    assert len(killed) == 1
    assert spread.outcome == "published"
    assert spread.model == local.model
    assert spread.strategies == local.strategies
    assert 6 * CALLS_A_PACK <= len(server.calls) <= spread.usage.calls
