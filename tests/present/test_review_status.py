"""A report says whether a person reviewed it, and a quick one says that it is quick."""

from datetime import UTC, datetime

import pytest

from citedesk.cli.show import show_result
from citedesk.i18n import Phrase
from citedesk.present.report import html, markdown
from citedesk.present.review_status import markdown_with_status
from citedesk.records.runs import Review
from tests.support.markets import DAY

AT = datetime(2024, 6, 17, 9, tzinfo=UTC)


@pytest.mark.parametrize("kind", ["note", "quick", "brief"])
def test_every_format_shows_the_status(workspace, capsys, kind):
    if kind == "brief":
        published = workspace.brief("ACME", DAY)
    else:
        published = workspace.analyze("ACME", DAY, depth="full" if kind == "note" else "quick")
    held = published.model_copy(
        update={"outcome": "awaiting_review", "report": None, "draft": published.report}
    )
    approved = published.model_copy(update={"review": Review(approved=True, by="Ana", at=AT)})
    refusal = Review(approved=False, by="Bo", at=AT, reason="Too thin")
    rejected = held.model_copy(update={"outcome": "rejected", "review": refusal})
    for result, status in (
        (published, "Not reviewed by a person"),
        (held, "Awaiting review"),
        (approved, "Approved by Ana on 17 June 2024"),
        (rejected, "Rejected by Bo on 17 June 2024: Too thin"),
    ):
        show_result(result)
        assert status in capsys.readouterr().out
        assert status in html(result)
        assert markdown(result) == published.report
        on_top = "" if result is published else f"> **{status}**\n\n"
        assert markdown_with_status(result) == on_top + published.report

    old = {"desk_version": None}
    assert markdown_with_status(approved.model_copy(update=old)) == published.report
    assert markdown_with_status(rejected.model_copy(update=old)).startswith("> **Rejected by Bo")
    assert "Rejected by Bo" in html(rejected.model_copy(update=old))

    hostile = published.model_copy(update={"review": Review(approved=True, by="<img>\n# [a](b)", at=AT)})
    assert "<img>" not in html(hostile)
    assert markdown_with_status(hostile).startswith(r"> **Approved by \<img\> # \[a\](b) on")


def test_a_quick_report_says_so_and_why_unless_the_first_release_made_it(workspace, capsys):
    asked = workspace.analyze("ACME", DAY, depth="quick")
    capped = asked.model_copy(update={"why_quick": Phrase("The cap is {cap} calls.", cap=3).stored})
    for result, words in (
        (asked, "This is the quick report that was asked for"),
        (capped, "This is a quick report, not a research note. The cap is 3 calls."),
    ):
        show_result(result)
        assert all(words in text for text in (markdown(result), html(result), capsys.readouterr().out))
    old = asked.model_copy(update={"desk_version": None})
    assert "quick" not in markdown(old) + html(old)
