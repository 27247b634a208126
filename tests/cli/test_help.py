"""The help lists every command once, under its subject."""

import typer

from citedesk.cli.app import app
from citedesk.cli.grouped_help import SUBJECTS


def test_every_command_has_one_subject():
    listed = [name for names in SUBJECTS.values() for name in names]
    assert sorted(listed) == sorted(typer.main.get_command(app).commands)


def test_a_command_is_listed_under_its_subject_with_its_whole_summary(cli):
    sections = {part.partition(":")[0]: part for part in cli("--help").out.split("\n\n")}
    assert "Decide on each stock" in sections["Write research"]
    assert "backtest" in sections["Test strategies"]
    assert not [subject for subject in SUBJECTS if "..." in sections[subject]]
