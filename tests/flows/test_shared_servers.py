"""`doctor --live` checks PostgreSQL's sessions and a Dask cluster's workers."""

import asyncio
import os
import shutil
import subprocess
import time
from urllib.parse import urlsplit

import pytest

from citedesk.flows.live_checks.server_checks import cluster_remark, database_remark
from tests.support.real_ollama import free_port


@pytest.fixture
def no_sources(workspace):
    """Return a function that writes the settings, in which the only source is one that has no key."""

    def configure(more=""):
        (workspace.home / "citedesk.toml").write_text(f'[fetch]\nsources = ["fred"]\n{more}')

    configure()
    return configure


def test_a_direct_connection_passes(no_sources, postgres, cli, monkeypatch):
    monkeypatch.setenv("CITEDESK_DATABASE", postgres)
    findings = cli("doctor", "--live", "--json").json["findings"]
    assert [found["status"] for found in findings if found["topic"] == "database"] == ["ok"]


@pytest.mark.parametrize(("mode", "status"), [("session", "ok"), ("transaction", "problem")])
def test_a_pooler_has_to_keep_sessions(postgres, tmp_path, mode, status):
    import psycopg

    if not (program := shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")):
        pytest.skip("install pgbouncer")
    real, port = urlsplit(postgres), free_port()
    (tmp_path / "pool.ini").write_text(
        f"[databases]\npooled = host={real.hostname} port={real.port} dbname={real.path[1:]} user={real.username}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
        f"pool_mode = {mode}\n{'user = nobody' if os.getuid() == 0 else ''}\n"
    )
    address = f"postgresql://{real.username}@127.0.0.1:{port}/pooled"
    with subprocess.Popen([program, "--quiet", tmp_path / "pool.ini"]) as pooler:
        try:
            while True:
                try:
                    psycopg.connect(address).close()
                    break
                except psycopg.OperationalError as error:
                    assert pooler.poll() is None and "refused" in str(error)  # noqa: PT017, PT018
                    time.sleep(0.02)
            assert database_remark(address)[0] == status
        finally:
            pooler.kill()


def test_workers_need_this_python_and_this_citedesk(no_sources, cli, monkeypatch):
    from distributed import LocalCluster

    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster:
        no_sources(f'[backtest]\nscheduler = "{cluster.scheduler_address}"')
        findings = cli("doctor", "--live", "--json").json["findings"]
        assert [found["status"] for found in findings if found["topic"] == "cluster"] == ["ok"]

        # A mismatch is made on this side: the worker is sent the real function, which gives its own versions.
        for name, here in (("_release_here", "9.9.9"), ("_python_here", "3.99")):
            with monkeypatch.context() as patch:
                patch.setattr(f"citedesk.flows.worker_versions.{name}", lambda here=here: here)
                status, message = asyncio.run(cluster_remark(cluster.scheduler_address))
            assert status == "problem"
            assert here in message
