"""HTML gives the words that a reader would see."""

import pytest

from citedesk.ingest.vendors.markup import html_to_text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("", ""),
        ("<!-- only a note -->", ""),
        ("<p>One</p><p>two<br>three</p>", "One two three"),
        ("<b>$143</b>.8&#160;bil<font>lion</font>", "$143.8 billion"),
        ("<head><title>No</title></head>a<script>no()</script>b<style>p {}</style>", "a b"),
        ("<table><tr><td>1<td>2</table>", "1 2"),
        ('<a title="a > b">link</a>', "link"),
        ("AT&T grows <5% &amp; Nestlé > 3", "AT&T grows <5% & Nestlé > 3"),
        ('<meta charset="iso-8859-1">€5', "€5"),
        ("<html><body>one</body></html><p>two", "one two"),
        pytest.param("<font>" * 5_000 + "deep", "deep", id="unclosed tags"),
    ],
)
def test_html_to_text(html, text):
    assert html_to_text(html) == text
