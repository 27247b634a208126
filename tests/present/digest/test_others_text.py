"""Headlines and names stay text wherever a digest is shown, and a message names no folder."""

import re
from email.header import decode_header
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from citedesk.cli.digest_page import show_digest
from citedesk.present.digest import markdown, message, page
from citedesk.records.digest import DigestNote, ReasonSource
from citedesk.records.runs import Failure
from citedesk.text.paths import without_folders
from tests.support.digests import digest, reason, stock, story

TEXTS = [
    '"><script>alert(1)</script><img src=x onerror=y>',
    "[a](https://x.example) ![b](c) **d** `e` | [red]f",
    "1. a\r\nBcc: b@x.example\n\n# c\u2028d\x85e",
    "\x1b[2J\x1b]0;a\x07\u202eb\u2066c\u061c\x9b",
    "{0.__class__} {{ 7 * 7 }} %s",
    "=?utf-8?q?a=0D=0ABcc:_b?=",
]
CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u2028-\u202e\u2066-\u2069]")


def filled_with(text):
    """Return a digest that has this text in every place where other people's can stand."""
    sources = [story(f"A {text}", publisher=text), ReasonSource(kind="document", title=text)]
    one = stock(text, name=f"{text}.", reasons=[reason(text, sources=sources)])
    note = DigestNote(ticker=text, outcome="published", action="buy", headline=text)
    problems = [Failure(code="fetch", message=text)]
    return digest([one] * 31, [text], watchlist=text, problems=problems, notes=[note])


def structure(html):
    """Return each tag with the names of its attributes."""
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, [name for name, _ in attributes]))
    parser.feed(html)
    return tags


@pytest.mark.parametrize("text", TEXTS)
def test_no_text_changes_the_structure_of_any_format(text, capsys):
    odd, plain = filled_with(text), filled_with("plain")
    sent, usual = message(odd), message(plain)
    assert structure(page(odd)) == structure(page(plain))
    assert structure(sent.html) == structure(usual.html)
    as_html = MarkdownIt("commonmark").enable("table").render
    assert structure(as_html(markdown(odd))) == structure(as_html(markdown(plain)))
    assert sent.text.count("\n") == usual.text.count("\n")
    assert sent.subject.splitlines() == [sent.subject]
    assert decode_header(sent.subject) == [(sent.subject, None)]
    show_digest(odd, "en")
    for shown in (sent.subject, sent.text, sent.html, sent.short, markdown(odd), capsys.readouterr().out):
        assert not CONTROLS.search(shown)


def test_the_terminal_prints_markup_as_it_is(capsys):
    show_digest(filled_with("[red]a[/red] :smile:"), "en")
    printed = capsys.readouterr().out
    assert printed.count("[red]") == printed.count("[/red] :smile:") > 0


@pytest.mark.parametrize(
    "url", ["javascript:alert(1)", "file:///etc/passwd", "data:text/html,a", "//a.example"]
)
def test_only_web_addresses_are_linked(url):
    one = digest([stock(reasons=[reason(sources=[story(url=url)])])])
    for shown in (page(one), markdown(one), message(one).html, message(one).text):
        assert url not in shown
        assert "The Wire" in shown


def test_a_message_names_no_folder():
    path = "/srv/Jane Doe/desk/held.csv"
    failure = Failure(code="io_error", message=f"Cannot read {path}.")
    notes = [
        DigestNote(ticker="UNH", outcome="published", action="buy", report_path=path),
        DigestNote(ticker="B", outcome="error", error=failure),
    ]
    held = stock(reasons=[reason(sources=[ReasonSource(kind="holdings", title=path)])])
    sent = message(digest([held], problems=[failure], notes=notes, watchlist=path, report_path=path))
    assert "Jane" not in sent.model_dump_json()
    assert "Cannot read held.csv." in sent.short


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No file '/home/ann/a.csv' or /tmp/b.csv.", "No file 'a.csv' or b.csv."),
        (r"See C:\Users\Ann Lee\a.csv and \\nas\desk\b.csv", "See a.csv and b.csv"),
        ("See ~/desk/a.csv, ../desk/b.csv and file:///srv/c.csv", "See a.csv, b.csv and c.csv"),
        ("https://www.sec.gov/a/b/c gave 503 for BRK/B, 10-K/A on 1/2/2025 / later", None),
    ],
)
def test_folders_are_taken_out_of_a_text(text, expected):
    assert without_folders(text) == (expected or text)
