"""Evidence and results, for a terminal."""

from collections.abc import Sequence
from typing import NoReturn

import typer
from rich.text import Text

from citedesk.cli.output import BAD_INPUT, NO_RESULT, console, print_json, table
from citedesk.evidence.gaps import describe
from citedesk.present.labels import label, turn_label
from citedesk.present.report import rule_detail, small_print
from citedesk.records.evidence import Evidence, RuleAnswer
from citedesk.records.runs import Analysis, Refusal, Usage
from citedesk.text.formatting import format_value, one_line

_COLOURS = {"buy": "bold green", "sell": "bold red"}


def finish(results: Sequence[Analysis | Refusal], as_json: bool) -> NoReturn:
    """Show the results, and exit with the code that they call for."""
    for result in results:
        if as_json:
            print_json(result.to_json())
        elif isinstance(result, Refusal):
            console(stderr=True).print(f"Error: {result.error.message}")
        else:
            show_analysis(result)
    if all(isinstance(result, Refusal) for result in results):
        raise typer.Exit(BAD_INPUT)
    raise typer.Exit(
        0 if all(result.outcome in ("published", "awaiting_review") for result in results) else NO_RESULT
    )


def show_evidence(evidence: Evidence) -> None:
    out = console()
    out.print(_heading(evidence, "en"))
    basis = "as traded" if evidence.price_basis == "traded" else "adjusted"
    out.print(
        f"Cutoff {evidence.cutoff:%Y-%m-%d %H:%M} UTC, prices {basis}, a universe of {len(evidence.universe)}"
    )
    out.print(_rule(evidence.rule, "en"), "")
    facts = (
        (
            f.id,
            format_value(f.value, f.unit),
            f.period,
            f.source,
            f"{f.known_at:%Y-%m-%d %H:%M}" + " assumed" * f.assumed,
        )
        for f in evidence.facts.values()
    )
    out.print(table("fact|>value|period|source|known at (UTC)", facts))
    if evidence.news:
        stories = ((s.ref, f"{s.known_at:%m-%d %H:%M}", f"{s.tone:+.2f}", s.headline) for s in evidence.news)
        out.print("", table("story|known at|>tone|headline", stories))
    if evidence.posts:
        posts = ((p.ref, f"{p.known_at:%m-%d %H:%M}", f"{p.lean:+d}", p.text) for p in evidence.posts)
        out.print("", table("post|known at|>lean|text", posts))
    if evidence.gaps:
        out.print("", table("gap|", ((gap.topic, gap.message) for gap in evidence.gaps)))


def spend(usage: Usage) -> str:
    cost = "cost unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    return f"{usage.calls} calls, {usage.input_tokens:,} tokens in, {usage.output_tokens:,} out, {cost}"


def show_analysis(result: Analysis) -> None:
    out, lang = console(), result.lang
    out.print("", _heading(result.evidence, lang), sep="\n")
    if result.decision:
        action, manager = result.decision.action, result.notes[-1]
        detail = f" ({label(f'meaning_{action}', lang)}, {label('rating', lang)} {result.decision.rating})"
        out.print(
            Text.assemble(
                f"{label('decision', lang)}: ", (label(action, lang), _COLOURS.get(action, "bold")), detail
            )
        )
        out.print(_rule(result.rule, lang))
        sections = {
            "reasons": [point.text for point in manager.points],
            "against": [point.text for point in manager.against],
            "gaps": [f"{turn_label(gap.topic, lang)}. {describe(gap, lang)}" for gap in result.gaps],
        }
        for name, lines in sections.items():
            if lines:
                out.print(Text(f"\n{label(name, lang)}", "bold"), table("|", (("-", line) for line in lines)))
        out.print(f"\n{small_print(result.evidence, [result.model, result.quick_model], lang)}", style="dim")
    else:
        out.print(Text.assemble((f"No decision: {result.outcome}. ", "bold red"), result.reason or ""))
        out.print(_rule(result.rule, lang))
        step = {"capped": "resume {} with a higher cap", "error": "resume {}"}.get(result.outcome, "show {}")
        out.print(f"Next: citedesk runs {step.format(result.run_id)}")
    out.print(f"Run {result.run_id}: {spend(result.usage)}", style="dim")
    for path in result.files.values():
        out.print(path, soft_wrap=True)


def _heading(evidence: Evidence, lang: str) -> Text:
    name = f" {one_line(evidence.name)}" if evidence.name else ""
    note = " (the date asked for is still to come, so the cutoff is now)" * evidence.cutoff_moved
    return Text.assemble((evidence.ticker, "bold"), f"{name}, {label('as_of', lang)} {evidence.as_of}{note}")


def _rule(rule: RuleAnswer, lang: str) -> Text:
    answer = (label(rule.action or "no_answer", lang), _COLOURS.get(rule.action or "", "bold"))
    return Text.assemble(f"{label('rule', lang)}: ", answer, f" ({rule_detail(rule, lang)})")
