"""Settings come from flags, the environment and the file, and bad ones are named."""

import pytest

from citedesk import CitedeskError, Workspace
from tests.support.markets import DAY


def test_flags_beat_the_environment_which_beats_the_file(workspace, cli, monkeypatch):
    def rounds(*flags):
        notes = cli("analyze", "ACME", "--as-of", DAY, "--json", *flags).json["notes"]
        return sum(note["role"] == "bull" for note in notes)

    (workspace.home / "citedesk.toml").write_text("rounds = 2\n", encoding="utf-8-sig")
    assert rounds() == 2
    monkeypatch.setenv("CITEDESK_ROUNDS", "3")
    assert rounds() == 3
    assert rounds("--rounds", 0) == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("runds = 2", "Did you mean rounds"),
        ("rounds = ", "not valid TOML"),
        ('api_key = "s3cret"', "Keys go in"),
    ],
)
def test_a_bad_configuration_says_what_is_wrong(workspace, text, message):
    (workspace.home / "citedesk.toml").write_text(text)
    with pytest.raises(CitedeskError, match=message):
        Workspace()


def test_a_misspelt_variable_cannot_remove_a_cap(empty, monkeypatch):
    monkeypatch.setenv("CITEDESK_MAXCOST", "1")
    with pytest.raises(CitedeskError, match="CITEDESK_MAX_COST"):
        Workspace()
