"""These are the views of the records that people most often look at in a notebook."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from citedesk.errors import CitedeskError
from citedesk.present.backtest.charts import curves, growth_chart, weights_chart
from citedesk.present.backtest.study_charts import study_charts
from citedesk.present.backtest.study_tables import study_tables
from citedesk.present.backtest.tables import backtest_tables, summary
from citedesk.present.backtest.tearsheet import finding_heading
from citedesk.present.cells import Table, cell
from citedesk.present.financials import financial_layout, no_periods
from citedesk.present.labels import describe_gap
from citedesk.present.notebook.blocks import MOST_LINES, MOST_ROWS, Block, Folded, Text, remarks
from citedesk.present.notebook.from_markdown import report_blocks
from citedesk.present.proposal import proposal_tables
from citedesk.present.sweep import words as sweep_words
from citedesk.present.sweep.tables import points_table
from citedesk.present.track_record import track_tables
from citedesk.records.comparison import StockComparison
from citedesk.records.digest import Digest
from citedesk.records.evidence import Evidence
from citedesk.records.financials import Financials
from citedesk.records.fitted import Fit
from citedesk.records.lab import Backtest, Verdict
from citedesk.records.portfolio import Proposal, TrackRecord
from citedesk.records.runs import Research
from citedesk.records.screen import Screen
from citedesk.records.signal_study import SignalStudy
from citedesk.records.sweep import Sweep
from citedesk.text.formatting import format_value

_NO_VALUE = "–"


def backtest_view(result: Backtest) -> Iterator[Block]:
    """Yield the verdict, the growth curves and the strategies, with the other tables folded away."""
    verdict = result.verdict
    yield Text("Backtest on made-up data" if result.made_up else "Backtest", "title")
    yield Text(summary(result), "soft")
    yield from _verdict(verdict)
    yield from remarks([line for line in (result.reason, verdict.desk, *verdict.warnings) if line])
    try:
        yield growth_chart(result, curves(result))
    except CitedeskError:
        yield Text("This backtest's returns are no longer kept, so there is no chart.", "soft")
    tables = backtest_tables(result)
    yield tables.pop("strategies")
    if chart := weights_chart(result.fit):
        yield chart
    yield from (Folded(table.title, [table._replace(title="")]) for table in tables.values())
    if "html" in result.files:
        yield Text(f"Tear sheet: {result.files['html']}", "soft")


def study_view(study: SignalStudy) -> Iterator[Block]:
    """Yield one signal's charts and tables. A study does not know its signal's name."""
    yield Text("Study of a signal", "title")
    alone = {"": study.model_copy(update={"correlations": {}})}
    charts = [chart for pair in study_charts(alone) for chart in (pair.decay, pair.quintiles) if chart]
    if not charts:
        yield Text("There are too few stocks or dates to study it.")
    for chart, table in zip(charts, study_tables(alone).values(), strict=True):
        yield chart
        yield table._replace(columns=["", *table.columns[1:]])
    if rows := [[name, cell(value)] for name, value in study.correlations.items() if value is not None]:
        yield Table("Correlation with the other signals", ["signal", "correlation"], rows)


def fit_view(fit: Fit) -> Iterator[Block]:
    """Yield the weights through time, and the last of them."""
    yield Text("Weights set by hand" if fit.by_hand else "Fitted weights", "title")
    if chart := weights_chart(fit):
        yield chart
    rows = [
        [name, cell(weights[-1]), cell(fit.persistence.get(name))] for name, weights in fit.weights.items()
    ]
    yield Table(f"On {fit.days[-1]}", ["signal", "weight", "persistence"], rows)


def sweep_view(result: Sweep) -> Iterator[Block]:
    """Yield the verdict on the best point, and the table of points."""
    yield Text("Sweep on made-up data" if result.made_up else "Sweep", "title")
    yield Text(sweep_words.summary(result), "soft")
    yield from _verdict(result.verdict)
    yield Text(" ".join([*sweep_words.about_the_best(result), sweep_words.about_overfitting(result)]))
    yield Text(" ".join(sweep_words.about_surroundings(result)))
    yield points_table(result)
    yield from remarks([*result.verdict.warnings, *sweep_words.about_the_grid(result)])
    if "html" in result.files:
        yield Text(f"With its heat maps: {result.files['html']}", "soft")


def research_view(result: Research) -> Iterator[Block]:
    """Yield a note or a brief. One that is not published says so first."""
    if result.outcome != "published" or not result.report:
        state = result.outcome.replace("_", " ")
        yield Text(f"{result.ticker}, as of {result.as_of}: {state}", "verdict finding")
        yield from remarks([result.reason] if result.reason else [])
    if text := result.report or result.draft:
        yield from report_blocks(text)
    if "html" in result.files:
        yield Text(f"With its charts and sources: {result.files['html']}", "soft")


def evidence_view(evidence: Evidence) -> Iterator[Block]:
    """Yield a stock's facts by topic, and its stories."""
    yield Text(f"Evidence on {evidence.ticker}, as of {evidence.as_of}", "title")
    by_topic = defaultdict(list)
    for fact in evidence.facts.values():
        value = format_value(fact.value, fact.unit)
        by_topic[fact.topic].append([fact.id, fact.label, value, fact.period, fact.source])
    for topic, rows in by_topic.items():
        columns = ["id", "fact", "value", "period", "source"]
        tables = [Table("", columns, rows[at : at + MOST_ROWS]) for at in range(0, len(rows), MOST_ROWS)]
        yield Folded(f"{topic} ({len(rows)})", tables)
    if stories := [[f"{story.known_at:%Y-%m-%d %H:%M}", story.headline] for story in evidence.news]:
        yield Folded(f"stories ({len(stories)})", [Table("", ["known at", "headline"], stories)])
    yield from remarks([describe_gap(gap, "en") for gap in evidence.gaps])


def digest_view(digest: Digest) -> Iterator[Block]:
    """Yield the digest's page."""
    if digest.report:
        yield from report_blocks(digest.report)
    else:
        yield Text(f"Digest as of {digest.as_of}: {digest.outcome}", "title")


def screen_view(screen: Screen) -> Iterator[Block]:
    """Yield the stocks that match, and say which could not be judged."""
    yield Text(f"{screen.matched:,} of {screen.screened:,} stocks, as of {screen.as_of}", "title")
    if screen.condition:
        yield Text(screen.condition, "soft")
    rows = [
        [
            stock.ticker,
            stock.name or "",
            *(stock.values[c.id].text if c.id in stock.values else _NO_VALUE for c in screen.columns),
        ]
        for stock in screen.stocks
    ]
    notes = (
        [f"By {screen.sort}, {'descending' if screen.descending else 'ascending'}."] if screen.sort else []
    )
    if len(rows) < screen.matched:
        notes.append(f"The screen kept the first {len(rows):,}.")
    if rows:
        yield Table("", ["ticker", "name", *(column.id for column in screen.columns)], rows, " ".join(notes))
    left_out = [f"Left out for want of {group.fact}: {_some(group.tickers)}." for group in screen.left_out]
    if screen.unpriced:
        left_out.append(f"Not screened, for want of a recent price: {_some(screen.unpriced)}.")
    warnings = _by_remark((stock.ticker, text) for stock in screen.stocks for text in stock.warnings)
    yield from remarks([*left_out, *screen.notes, *warnings])


def comparison_view(comparison: StockComparison) -> Iterator[Block]:
    """Yield a column for each company, and say why any figure is missing."""
    companies = comparison.companies
    yield Text(f"Comparison, as known on {comparison.cutoff:%Y-%m-%d}", "title")
    yield Text(" ".join([comparison.description, *comparison.notes]), "soft")
    columns = [("median", comparison.median)] if comparison.median else []
    periods = [""] * len(columns) + [(company.period or "").rpartition("/")[2] for company in companies]
    columns += [(company.ticker, company.figures) for company in companies]
    rows = [
        [name, *(figures[key].text if key in figures else _NO_VALUE for _, figures in columns)]
        for key, name in comparison.measures.items()
    ]
    yield Table("", ["", *(name for name, _ in columns)], [*rows, ["Latest period ends", *periods]])
    yield from remarks(_by_remark((one.ticker, text) for one in companies for text in one.warnings))
    withheld = (
        (one.ticker, one.reasons[key]) for one in companies for key in dict.fromkeys(one.withheld.values())
    )
    if reasons := _by_remark(withheld):
        yield Folded("Why figures are missing", remarks(reasons))


def financials_view(found: Financials) -> Iterator[Block]:
    """Yield the tables that the terminal shows."""
    if not found.rows:
        yield Text(no_periods(found))
        return
    (title, *units), tables, notes = financial_layout(found)
    yield Text(title, "title")
    yield from remarks(units if tables else [no_periods(found)])
    for headings, *rows in tables:
        # A terminal indents a row that belongs to the one above it, and HTML would drop those spaces.
        marked = [[f"↳{name}" if name.startswith(" ") else name, *cells] for name, *cells in rows]
        yield Table("", headings, marked)
    yield from remarks(notes)


def proposal_view(proposal: Proposal) -> Iterator[Block]:
    """Yield where the proposal stands, its trades and its limits."""
    state = "approved" if proposal.outcome == "published" else proposal.outcome.replace("_", " ")
    yield Text(f"Proposal {proposal.run_id}: {state}", "title")
    yield from remarks([proposal.reason] if proposal.reason else [])
    yield from proposal_tables(proposal)


def track_record_view(record: TrackRecord) -> Iterator[Block]:
    """Yield the tallies of past decisions."""
    yield Text("Track record", "title")
    yield from track_tables(record)
    if not record.decisions:
        yield Text("No decision has been scored yet.")
    yield from remarks(record.notes)


def _verdict(verdict: Verdict) -> Iterator[Text]:
    style = f"verdict {verdict.label}"
    yield Text(finding_heading(verdict.label), f"{style} finding")
    yield from (Text(text, style) for text in (verdict.text, verdict.model) if text)


def _by_remark(remarked: Iterable[tuple[str, str]]) -> list[str]:
    """Give each remark once, after the tickers that it is about."""
    tickers = defaultdict(list)
    for ticker, remark in remarked:
        tickers[remark].append(ticker)
    return [f"{_some(names)}: {remark}" for remark, names in tickers.items()]


def _some(tickers: Sequence[str]) -> str:
    named, more = ", ".join(tickers[:MOST_LINES]), len(tickers) - MOST_LINES
    return f"{named} and {more:,} more" if more > 0 else named
