"""This module makes the report of a decision or a brief."""

from typing import Any

from citedesk.i18n import Phrase, translate
from citedesk.present.brief_opening import opening_of
from citedesk.present.calculations import calculations_in
from citedesk.present.citations import Citations
from citedesk.present.labels import describe_gap, label
from citedesk.present.note.markdown import note_markdown
from citedesk.present.note.page import NotePage
from citedesk.present.pages import render
from citedesk.present.report_chart import price_chart, story_dots
from citedesk.present.report_links import ReportLinks
from citedesk.present.review_status import review_state, review_status
from citedesk.present.saved_rule import view_detail, view_title
from citedesk.present.small_print import small_print
from citedesk.records.evidence import RuleAnswer, action_of
from citedesk.records.runs import Analysis, Research
from citedesk.text.formatting import format_day, format_value, one_line

_IN_OLD_WORDING = (None, "0.2.0", "0.3.0", "0.4.0", "0.5.0")
"""The Markdown of these versions' runs keeps their words, so that a replay gives it to the byte."""
_MEANINGS = {
    "buy": Phrase("expected to beat the market"),
    "sell": Phrase("expected to lag the market"),
    "hold": Phrase("no view"),
}


def markdown(result: Research) -> str:
    """Return the report as Markdown, in the run's language."""
    if isinstance(result, Analysis) and result.note:
        return note_markdown(result.note)
    template, context = _layout(result, result.lang, old_wording=result.desk_version in _IN_OLD_WORDING)
    return render(f"{template}.md", result.lang, **context)


def html(result: Research) -> str:
    """Return the report as a self-contained page, in the run's language."""
    template, context = html_parts(result, result.lang)
    return render(template, result.lang, **context)


def html_parts(result: Research, lang: str, links: ReportLinks | None = None) -> tuple[str, dict[str, Any]]:
    """Return the template's name and what it is given, with labels in this language. The app gives `links`."""
    shared = {
        "review_state": review_state(result),
        "review_status": review_status(result, lang),
        "links": links,
    }
    if isinstance(result, Analysis) and result.note:
        return "note.html", shared | {"note": result.note, "page": NotePage(result.note, lang, links)}
    template, context = _layout(result.model_copy(update={"lang": lang}), result.lang)
    dots = story_dots(result.evidence, context["cited"].stories)
    return f"{template}.html", context | shared | {
        "chart": price_chart(result.evidence, dots),
        "story_dots": dots,
    }


def quick_notice(result: Analysis) -> str:
    """Say that a report is quick, and why. A research note says nothing, and nor does a report of release 0.1.0."""
    if result.depth != "quick" or result.desk_version is None:
        return ""
    if result.why_quick is None:
        return translate(
            Phrase("This is the quick report that was asked for, not a research note."), result.lang
        )
    sentences = [Phrase("This is a quick report, not a research note."), Phrase.from_stored(result.why_quick)]
    return translate(Phrase.joined(" ", sentences), result.lang)


def changed_call_notice(result: Analysis) -> str:
    """Say what the last note's call was, if a quick report makes another. A research note has a section for it."""
    earlier, decision = result.earlier, result.decision
    if result.note or earlier is None or decision is None or action_of(earlier.rating) == decision.action:
        return ""
    values = {
        "day": format_day(earlier.as_of, result.lang),
        "call": label(action_of(earlier.rating), result.lang),
    }
    if earlier.model in ("rules", "simulated"):
        then = Phrase("The last note, of {day}, was made without a model. Its call was {call}.", **values)
    else:
        model = one_line(earlier.model, 80)
        then = Phrase(
            "The last note, of {day}, was written by {model}. Its call was {call}.", model=model, **values
        )
    now = Phrase("The call is now {call}.", call=label(decision.action, result.lang))
    return translate(Phrase.joined(" ", [then, now]), result.lang)


def rule_detail(rule: RuleAnswer, lang: str, *, old_wording: bool = False) -> str:
    """Return the figures behind the rule's answer."""
    verdict, disagreement = (
        "–" if value is None else format_value(value, "", lang) for value in (rule.verdict, rule.disagreement)
    )
    if old_wording:
        detail = Phrase("verdict {verdict}, disagreement {disagreement}, {seated} of 4 analysts seated")
    else:
        detail = Phrase("verdict {verdict}, disagreement {disagreement}, {seated} of 4 analysts had data")
    return translate(detail, lang).format(verdict=verdict, disagreement=disagreement, seated=rule.seated)


def decision_detail(result: Analysis) -> str:
    """Return what the decision means, its rating, and how far its repeats agree."""
    assert result.decision is not None
    rating = format_value(result.decision.rating, "count", result.lang)
    parts = [_MEANINGS[result.decision.action], Phrase("rating {rating}", rating=rating)]
    if result.stability:
        share, repeats = result.stability.agreement, len(result.stability.ratings)
        parts.append(Phrase("{share:.0%} of {count} repeats agree", share=share, count=repeats))
    return translate(Phrase.joined(", ", parts), result.lang)


def _saved_rule(result: Analysis) -> dict[str, str] | None:
    """A rule with no view leaves the report as it would be without it."""
    view, lang = result.saved_rule, result.lang
    if view is None or view.action is None:
        return None
    return {"title": view_title(view, lang), "action": view.action, "detail": view_detail(view, lang)}


def _layout(result: Research, prose_lang: str, *, old_wording: bool = False) -> tuple[str, dict[str, Any]]:
    """Return the template's name, without its extension, and what it is given."""
    lang, evidence = result.lang, result.evidence
    # The last note is the manager's, which a report shows first.
    notes = [*result.notes[-1:], *result.notes[:-1]]
    points = [point for note in notes for point in (*note.points, *note.against)]
    cited, calculations = {key for point in points for key in point.cites}, calculations_in(points)
    shared = {
        "result": result,
        "evidence": evidence,
        "gaps": [(gap.topic, describe_gap(gap, lang, old_wording=old_wording)) for gap in result.gaps],
        "rule_detail": rule_detail(result.rule, lang, old_wording=old_wording),
        "small_print": small_print(result),
    }
    if not isinstance(result, Analysis):
        cited |= {"news_tone", *(story.ref for story in evidence.news)}
        return "brief", shared | {
            "cited": Citations(evidence, cited, lang, {}, prose_lang, calculations, old_wording=old_wording),
            "opening": opening_of(result, old_wording=old_wording),
            "news_gap": next((describe_gap(gap, lang) for gap in evidence.gaps if gap.code == "no_news"), ""),
        }
    *others, manager = result.notes
    debate = ("bull", "bear", "facilitator")
    later = ("trader", "risk_aggressive", "risk_neutral", "risk_conservative")
    groups = {
        "analysts": [note for note in others if note.role not in (*debate, *later)],
        "debate": [note for note in others if note.role in debate],
        "trade_and_risk": [note for note in others if note.role in later],
    }
    cited |= {f"score_{name}" for name in result.rule.scores}
    position = {key: fact for key, fact in evidence.facts.items() if fact.topic == "portfolio"}
    sources = Citations(
        evidence,
        {*cited, *position},
        lang,
        result.proposed,
        prose_lang,
        calculations,
        old_wording=old_wording,
    )
    return "decision", shared | {
        "quick_notice": quick_notice(result),
        "changed_call": changed_call_notice(result),
        "detail": decision_detail(result),
        "saved_rule": _saved_rule(result),
        "position": list(position.values()),
        "manager": manager,
        "groups": groups,
        "cited": sources,
    }
