"""This module decides one batch of a backtest. This process and a cluster's workers both do it here."""

from collections.abc import Awaitable, Callable, Mapping

from citedesk.desk.point_checks import EvidenceReading
from citedesk.desk.writers import ModelWriter
from citedesk.journal import Journal
from citedesk.journal.decision_cache import CachedDecision
from citedesk.lab.batches import DecisionBatch, DeskSetup, decide_batch
from citedesk.records.runs import Failure
from citedesk.runtime.models import ModelPool
from citedesk.stops import RunStopped

BatchResult = Mapping[str, list[CachedDecision]] | Failure
"""A batch gives each strategy's decisions, or the reason why the backtest has to stop."""
BatchExecutor = Callable[[DecisionBatch], Awaitable[BatchResult]]


async def work_on_batch(
    journal: Journal, models: ModelPool, run_id: str, setup: DeskSetup, batch: DecisionBatch
) -> BatchResult:
    """Decide the batch's stocks under each strategy."""
    decisions, readings = {}, [EvidenceReading(stock) for stock in batch.stocks]
    try:
        for strategy in setup.agendas:
            writer = ModelWriter(
                run_id,
                models.caller,
                models.tiers,
                models.settings.max_tokens,
                batch.run,
                reuse=not setup.retrying,
                recalls_enumerated=True,
            )
            decisions[strategy] = await decide_batch(
                batch, strategy, setup, writer, journal.decision_cache, readings
            )
    except RunStopped as stop:
        return stop.failure
    return decisions
