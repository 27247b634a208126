"""Progress lines show only the roles whose turns the report has."""

import pytest

from citedesk.cli.live import live_roles
from tests.support.markets import DAY


@pytest.mark.parametrize(("depth", "shown"), [("quick", True), ("full", False)])
def test_the_templates_stances_are_shown_only_for_the_quick_report(workspace, capsys, depth, shown):
    with live_roles(quiet=False) as update:
        workspace.analyze("ACME", DAY, model="rules", depth=depth, on_progress=update)
    assert ("Technical analyst" in capsys.readouterr().err) is shown


def test_a_model_s_roles_are_shown_at_full_depth(workspace, server, capsys):
    with live_roles(quiet=False) as update:
        workspace.analyze("ACME", DAY, on_progress=update, **server.full_options)
    assert "Technical analyst" in capsys.readouterr().err
