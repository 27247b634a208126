"""The full desk on real data, with the replies that a capable model gave to its prompts.

The replies in `model_written/` are model-written first drafts, unedited. The model saw the prompts and nothing else.
They cite events by their refs, so a change to the ranking of events can outdate them.
"""

import json
import shutil
from pathlib import Path

import pytest

from citedesk import Workspace
from citedesk.records.note import plain

REPLIES = Path(__file__).with_name("model_written")


@pytest.fixture(scope="module")
def stores(data, tmp_path_factory):
    """The store of the README's example, and one that also has a busy week's news."""
    usual, busy = (Workspace(tmp_path_factory.mktemp(name)) for name in ("usual", "busy"))
    usual.import_data(data / "dow-2025", data / "sec-edgar", data / "filings")
    shutil.copytree(usual.home / "store", busy.home / "store")
    busy.import_data(data / "busy-news-2025")
    return usual, busy


@pytest.mark.parametrize("ticker", ["AAPL", "BA", "JPM", "UNH"])
def test_a_capable_models_first_drafts_make_a_whole_note(stores, server, ticker):
    kept = json.loads((REPLIES / f"{ticker}.json").read_text(encoding="utf-8"))
    server.behave = lambda call: kept["replies"][call.role]
    workspace = stores[ticker == "UNH"]
    result = workspace.analyze(ticker, kept["as_of"], focus=kept["focus"], **server.full_options)

    assert result.outcome == "published"
    assert [(note.id, note.drafts, note.withdrawn) for note in result.notes] == [
        (note.id, 1, []) for note in result.notes
    ]
    assert len(result.notes) == len(kept["replies"]) == len(server.calls)
    assert sum(call.characters for call in server.calls) < 160_000

    note, manager = result.note, result.notes[-1]
    assert [one.name for one in note.scenarios] == ["bear", "base", "bull"]
    assert note.conditions == manager.conditions != []
    assert plain(note.headline)
    assert all(section.blocks for section in note.sections)
    assert not any("{" in plain(text) for text in note.texts())
    assert workspace.runs.verify(result.run_id).problems == []
    assert workspace.runs.replay(result.run_id).identical
