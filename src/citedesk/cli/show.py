"""This module prints evidence and results for a terminal."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import typer
from rich.console import Console
from rich.text import Text

from citedesk.cli.output import BAD_INPUT, NO_RESULT, console, print_json, show_table, table
from citedesk.cli.page_one import CALL_STYLES, show_page_one
from citedesk.i18n import translate
from citedesk.present.brief_opening import opening_of
from citedesk.present.labels import describe_gap, label, turn_label
from citedesk.present.proposal import proposal_tables
from citedesk.present.ranking import ranking_table
from citedesk.present.report import changed_call_notice, decision_detail, quick_notice, rule_detail
from citedesk.present.review_status import review_status
from citedesk.present.saved_rule import view_detail, view_title, why_no_view
from citedesk.present.small_print import small_print
from citedesk.records.documents import Passage, RiskChanges
from citedesk.records.events import CompanyEvent
from citedesk.records.evidence import Evidence, RuleAnswer, Story
from citedesk.records.portfolio import Proposal
from citedesk.records.runs import STOPPED_SHORT, Analysis, Brief, Refusal, Research, Usage
from citedesk.text.formatting import format_value, one_line

_EXCERPT = 160

_HAS_A_REPORT = ("published", "awaiting_review")
_NEXT = {
    "awaiting_review": "Not published. See `citedesk runs show {run}`, then `runs approve` or `runs reject`.",
    "abandoned": "See why: citedesk runs show {run}",
    "stopped": "To go on: citedesk runs resume {run}",
    "capped": "To go on: citedesk runs resume {run}, with a higher --max-calls or --max-cost",
    "error": "To try again: citedesk runs resume {run}",
}


def finish(
    results: Sequence[Research | Refusal], as_json: bool, proposal: Proposal | None = None
) -> NoReturn:
    """Show the results, and exit with the code that they call for."""
    made = [result for result in results if not isinstance(result, Refusal)]
    trades = {trade.ticker: trade.model_dump() for trade in proposal.trades} if proposal else {}
    for result in results:
        if as_json:
            part = proposal and {
                "run_id": proposal.run_id,
                "outcome": proposal.outcome,
                "usage": proposal.usage.model_dump(),
                "trade": trades.get(result.ticker),
            }
            print_json(result.to_json() | ({"proposal": part} if part else {}))
        elif isinstance(result, Refusal):
            console(stderr=True).print(f"Error: {result.error.message}")
        elif len(results) == 1:
            show_result(result)
    if len(results) > 1 and (briefs := [result for result in made if isinstance(result, Brief)]):
        _tally(briefs, len(results) - len(briefs), as_json)
    elif len(results) > 1 and made and not as_json:
        _show_ranking([result for result in made if isinstance(result, Analysis)], proposal)
    if proposal and not as_json:
        show_proposal(proposal)
    if all(isinstance(result, Refusal) for result in results):
        raise typer.Exit(BAD_INPUT)
    raise typer.Exit(NO_RESULT if any(r.outcome in ("abandoned", *STOPPED_SHORT) for r in results) else 0)


def show_proposal(proposal: Proposal) -> None:
    """Print the trades, what they cost to decide, and the next step."""
    if proposal.outcome in ("abandoned", *STOPPED_SHORT):
        console().print(f"\nProposal {proposal.run_id}: {proposal.reason}", style="red", soft_wrap=True)
        return
    for part in proposal_tables(proposal):
        show_table(part)
    steps = {
        "awaiting_review": "awaits review: `citedesk runs approve {run}`, or `runs reject`",
        "published": "is approved. To save its trades: citedesk runs export {run} -o trades.csv",
    }
    step = steps.get(proposal.outcome, "was rejected.").format(run=proposal.run_id)
    if proposal.usage.calls:
        console().print(f"\nIts decisions took {spend(proposal.usage)}.", style="dim")
    console().print(f"\nProposal {proposal.run_id} {step}", soft_wrap=True)


def _show_ranking(results: Sequence[Analysis], proposal: Proposal | None) -> None:
    show_table(ranking_table(results))
    out = console()
    for reason, count in Counter(result.reason for result in results if result.reason).most_common(3):
        out.print(f"{count} with no report: {reason}", style="red")
    if stopped := [result.run_id for result in results if result.outcome in STOPPED_SHORT]:
        out.print(
            f"To go on with one: citedesk runs resume {stopped[0]}. `citedesk runs list` has the others."
        )
    if not (proposal and proposal.trades):  # the table of trades says this itself
        for notice in dict.fromkeys(quick_notice(result) for result in results if result.why_quick):
            out.print(notice, style="yellow")
    out.print(spend(Usage.total(result.usage for result in results)), style="dim")
    _show_folder(results, out)


def show_evidence(evidence: Evidence) -> None:
    """Print every fact, story, post and gap."""
    out = console()
    out.print(_heading(evidence, "en"))
    basis = "as traded" if evidence.price_basis == "traded" else "adjusted"
    out.print(
        f"Cutoff {evidence.cutoff:%Y-%m-%d %H:%M} UTC, prices {basis}, a universe of {len(evidence.universe)}"
    )
    if evidence.focus:
        out.print(f"Focus: {one_line(evidence.focus)}")
    out.print(_rule(evidence.rule, "en"), "")
    facts = (
        (
            f.id,
            format_value(f.value, f.unit),
            f.period,
            f.source,
            f"{f.known_at:%Y-%m-%d %H:%M}{' assumed' if f.assumed else ''}",
        )
        for f in evidence.facts.values()
    )
    out.print(table("fact|>value|period|source|known at (UTC)", facts))
    if evidence.events:
        heading = "event|session|>stock|>market|kind|what happened"
        out.print("", table(heading, map(_event_row, evidence.events)))
    if evidence.flags:
        out.print("", table("flag|", ((flag.code, flag.message) for flag in evidence.flags)))
    if evidence.exhibits:
        exhibits = ((e.id, str(len(e.cells())), e.title) for e in evidence.exhibits)
        out.print("", table("exhibit (in --json)|>figures|", exhibits))
    if evidence.passages:
        out.print("", table("passage|topic|from|starts", map(_passage_row, evidence.passages)))
    if evidence.risk_changes:
        _show_risk_changes(evidence.risk_changes)
    if news := [*evidence.news, *evidence.market_news]:
        out.print("", table("story|known at|>tone|>importance|headline", map(_story_row, news)))
    if evidence.posts:
        posts = ((p.ref, f"{p.known_at:%m-%d %H:%M}", f"{p.lean:+d}", p.text) for p in evidence.posts)
        out.print("", table("post|known at|>lean|text", posts))
    if evidence.gaps:
        out.print("", table("gap|", ((gap.topic, gap.message) for gap in evidence.gaps)))


def _event_row(event: CompanyEvent) -> tuple[str, ...]:
    moves = ("" if move is None else f"{move:+.1f}%" for move in (event.stock_return, event.market_return))
    told = [f"{event.stories} stories"] if event.stories > 1 else []
    sources = ", ".join([*told, *event.documents])
    what = f"{event.headline} ({sources})" if sources else event.headline
    return event.ref, str(event.session or "not closed"), *moves, event.kind.replace("_", " "), what


def _passage_row(passage: Passage) -> tuple[str, ...]:
    origin = f"{passage.form or 'note'} {passage.day}"
    return passage.id, (passage.topic or "").replace("_", " "), origin, one_line(passage.text, _EXCERPT)


def _show_risk_changes(risks: RiskChanges) -> None:
    out = console()
    against = f", against {' and '.join(risks.compared_with)}" if risks.compared_with else ""
    out.print("", f"Risk factors in {risks.document}{against}. {risks.note or ''}".rstrip())
    if risks.changes:
        rows = ((c.passage_id, c.change, one_line(" ".join(c.sentences), _EXCERPT)) for c in risks.changes)
        out.print(table("passage|risk|says", rows))


def _story_row(story: Story) -> tuple[str, ...]:
    importance = "" if story.importance is None else f"{story.importance:.1f}"
    return story.ref, f"{story.known_at:%m-%d %H:%M}", f"{story.tone:+.2f}", importance, story.headline


def spend(usage: Usage) -> str:
    """Describe calls, tokens and cost in one phrase."""
    cost = "cost unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    return f"{usage.calls} calls, {usage.input_tokens:,} tokens in, {usage.output_tokens:,} out, {cost}"


def show_result(result: Research) -> None:
    """Print a research note's first page, or another result in short, with the paths of its report."""
    out = console()
    if isinstance(result, Analysis) and result.note and result.outcome in _HAS_A_REPORT:
        show_page_one(result.note, review_status(result), out)
    else:
        _show_in_short(result, out)
    if isinstance(result, Analysis) and result.saved_rule and result.saved_rule.action is None:
        out.print(translate(why_no_view(result.saved_rule), result.lang), style="dim")
    out.print(f"Run {result.run_id}: {spend(result.usage)}", style="dim")
    if step := _NEXT.get(result.outcome):
        out.print(step.format(run=result.run_id), soft_wrap=True)
    for path in result.files.values():
        out.print(path, soft_wrap=True)


def _show_in_short(result: Research, out: Console) -> None:
    lang = result.lang
    out.print("", _heading(result.evidence, lang), sep="\n")
    if result.desk_version and (result.outcome in _HAS_A_REPORT or result.review):
        out.print(review_status(result), style="dim")
    if result.outcome not in _HAS_A_REPORT:
        out.print(Text.assemble((f"No report: {result.outcome}. ", "bold red"), result.reason or ""))
    elif isinstance(result, Analysis) and result.decision:
        action = result.decision.action
        detail = f" ({decision_detail(result)})"
        answer = (label(action, lang), CALL_STYLES.get(action, "bold"))
        out.print(Text.assemble(f"{label('decision', lang)}: ", answer, detail))
    out.print(_rule(result.rule, lang))
    if isinstance(result, Analysis) and (view := result.saved_rule) and view.action:
        answer = (label(view.action, lang), CALL_STYLES.get(view.action, "bold"))
        out.print(Text.assemble(f"{view_title(view, lang)}: ", answer, f". {view_detail(view, lang)}"))
    if result.outcome in _HAS_A_REPORT:
        for name, lines in _sections(result).items():
            if lines:
                out.print(Text(f"\n{label(name, lang)}", "bold"), table("|", (("-", line) for line in lines)))
        if isinstance(result, Analysis) and (change := changed_call_notice(result)):
            out.print(Text(f"\n{change}"))
        if isinstance(result, Analysis) and (notice := quick_notice(result)):
            out.print(f"\n{notice}", style="yellow" if result.why_quick else "dim")
        out.print(f"\n{small_print(result)}", style="dim")


def _sections(result: Research) -> dict[str, list[str]]:
    last, lang = result.notes[-1], result.lang
    gaps = [f"{turn_label(gap.topic, lang)}. {describe_gap(gap, lang)}" for gap in result.gaps]
    points = [point.text for point in last.points]
    if isinstance(result, Brief):
        opening = opening_of(result)
        stories = [
            f"{story.headline} ({label('tone', lang)} {story.tone:+.2f})" for story in opening.other_stories
        ]
        week = [*map(str, opening.events), *filter(None, [opening.notice]), *points]
        return {"week": week, "stories": stories, "gaps": gaps}
    return {"reasons": points, "against": [point.text for point in last.against], "gaps": gaps}


def _tally(briefs: Sequence[Brief], refused: int, as_json: bool) -> None:
    out, outcomes = console(stderr=as_json), Counter(brief.outcome for brief in briefs)
    if not as_json:
        rows = ((b.ticker, b.outcome, str(len(b.evidence.news)), str(b.drafts), b.run_id) for b in briefs)
        out.print(table("ticker|outcome|>stories|>drafts|run", rows), "")
    counts = {
        "published": outcomes.pop("published", 0),
        "redrafted": len([brief for brief in briefs if brief.drafts > 1]),
        "abandoned": outcomes.pop("abandoned", 0),
        "with no news": len([brief for brief in briefs if brief.no_news]),
    }
    others = {
        name.replace("_", " "): count for name, count in (*outcomes.items(), ("refused", refused)) if count
    }
    out.print(", ".join(f"{count} {name}" for name, count in (counts | others).items()) + ".", style="bold")
    _show_folder(briefs, out)


def _show_folder(results: Sequence[Research], out: Console) -> None:
    if path := next((result.files["html"] for result in results if result.files), None):
        out.print(f"Reports are in {Path(path).parent}", soft_wrap=True)


def _heading(evidence: Evidence, lang: str) -> Text:
    name = f" {one_line(evidence.name)}" if evidence.name else ""
    note = " (the date asked for is still to come, so the cutoff is now)" if evidence.cutoff_moved else ""
    return Text.assemble((evidence.ticker, "bold"), f"{name}, {label('as_of', lang)} {evidence.as_of}{note}")


def _rule(rule: RuleAnswer, lang: str) -> Text:
    answer = (label(rule.action or "no_answer", lang), CALL_STYLES.get(rule.action or "", "bold"))
    return Text.assemble(f"{label('rule', lang)}: ", answer, f" ({rule_detail(rule, lang)})")
