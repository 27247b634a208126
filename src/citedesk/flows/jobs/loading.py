"""These handlers bring data into the store. Each can be stopped until it begins to save."""

from citedesk.flows.fetch import fetch
from citedesk.flows.jobs.running import RunningJob
from citedesk.flows.sample import add_sample, remove_sample
from citedesk.flows.uploads.reading import read_upload
from citedesk.market.schema import PRICES
from citedesk.market.symbols import normalize
from citedesk.present.imports import without_flags
from citedesk.records.imports import FetchReport, FetchResult
from citedesk.records.runs import OnShare


def import_upload(job: RunningJob) -> None:
    """Import the upload whose id is the argument `upload`, or find what to ask about it."""
    read_upload(job.runtime, job.arguments["upload"], _progress_of(job))


def import_sample(job: RunningJob) -> None:
    """Import the sample market."""
    add_sample(job.runtime, _progress_of(job))


def fetch_stocks(job: RunningJob) -> None:
    """Fetch the argument `tickers`, and keep a `FetchReport`. Real prices replace the sample market."""
    tickers = [normalize(ticker) or ticker for ticker in job.arguments["tickers"]]
    result = fetch(job.runtime, tickers, None, {}, _progress_of(job))
    has_prices = any(PRICES.name in result.sources.get(ticker, ()) for ticker in tickers)
    replaced = has_prices and PRICES.name in result.tables and remove_sample(job.runtime)
    report = FetchReport(tickers=tickers, result=_reworded(result), replaced_sample=replaced)
    job.save(fetched=report.model_dump(mode="json"))
    job.report_details(result_page=f"/imports/fetches/{job.id}")


def _progress_of(job: RunningJob) -> OnShare:
    def report(doing: str, share: float) -> None:
        if share < 1:
            job.scope.before_work()
        job.report_share(doing, share)

    return report


def _reworded(result: FetchResult) -> FetchResult:
    missing = [one.model_copy(update={"reason": without_flags(one.reason)}) for one in result.missing]
    return result.model_copy(update={"missing": missing, "notes": list(map(without_flags, result.notes))})
