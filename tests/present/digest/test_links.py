"""In the app, a digest's sources lead to its own pages."""

from datetime import date

import pytest

from citedesk.present.digest.links import AppLinks
from citedesk.records.digest import ReasonSource


@pytest.mark.parametrize(
    ("kind", "title", "name"),
    [
        ("statement", "companyfacts_CIK0000320193.json.gz, 10-Q", "Financial statements"),
        ("document", "BA-10-Q-2025-07-29.html.gz", "The document"),
        ("statement", "Dates of past reports", None),
        ("story", "Prices.csv leaks from a rival", None),
    ],
)
def test_only_a_files_name_gives_way_to_plain_words(kind, title, name):
    assert AppLinks(date(2025, 5, 9)).plain_name(ReasonSource(kind=kind, title=title)) == name
