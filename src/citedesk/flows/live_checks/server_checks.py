"""This module checks the servers through which several machines share work: PostgreSQL and Dask."""

from citedesk.errors import CitedeskError, missing_extra
from citedesk.flows.live_checks.remarks import Remark
from citedesk.flows.worker_versions import require_matching_workers

_ROUNDS = 5
_DIRECT = "Give `database` the server's direct address, or a pooler in session mode."


def database_remark(address: str) -> Remark:
    """Say whether a connection keeps its session, which holds the lock on a run.

    Behind a transaction pooler two connections are served by one session, or one connection by two. This takes no
    lock, since a pooler would leave it held.
    """
    import psycopg

    def connect() -> psycopg.Connection[tuple[object, ...]]:
        return psycopg.connect(address, autocommit=True, connect_timeout=10, prepare_threshold=None)

    def session_of(connection: psycopg.Connection[tuple[object, ...]]) -> object:
        return connection.execute("SELECT pg_backend_pid()").fetchone()

    try:
        with connect() as first, connect() as second:
            own = session_of(first)
            for _ in range(_ROUNDS):
                with second.transaction():
                    if session_of(second) == own or session_of(first) != own:
                        return "problem", (
                            "Connections share their sessions, as behind a transaction pooler, so two machines "
                            f"could work on one run and pay twice. {_DIRECT}"
                        )
    except psycopg.Error as error:
        return "problem", f"Two connections could not be used at once ({type(error).__name__}). {_DIRECT}"
    return "ok", "Each connection keeps its own session, so a run's lock holds."


async def cluster_remark(address: str) -> Remark:
    """Say whether the scheduler answers, and its workers run what this process runs."""
    try:
        from distributed import Client
    except ImportError:
        return "problem", missing_extra("`scheduler`", "dask").message
    try:
        async with Client(address, asynchronous=True, set_as_default=False, timeout=10) as client:  # type: ignore[no-untyped-call]
            workers = await require_matching_workers(client)
    except (OSError, ValueError):
        return "problem", "No Dask scheduler answers. Check `scheduler` under [backtest]."
    except CitedeskError as error:
        return "problem", error.message
    if not workers:
        return "note", "The scheduler answers, but has no workers yet."
    return "ok", f"Every worker ({workers:,}) has this Python and this citedesk."
