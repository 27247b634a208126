"""A user can add a role to the desk."""

from citedesk import Workspace
from tests.support.markets import DAY


def test_a_role_in_one_file_speaks_beside_the_analysts_and_is_heard(workspace, server):
    (workspace.home / "roles").mkdir()
    (workspace.home / "roles/skeptic.toml").write_text(
        'instructions = "You doubt the books."\nstudies = ["fundamental"]'
    )
    result = Workspace().analyze("ACME", DAY, **server.options)
    (call,) = [call for call in server.calls if "You doubt the books." in call.text]
    assert "{revenue}" in call.text
    assert "\nskeptic: " in server.of("manager")[0].text
    assert "### skeptic" in result.report
    assert Workspace().analyze("ACME", DAY).outcome == "published"
    (workspace.home / "roles/skeptic.toml").unlink()
    assert Workspace().runs.replay(result.run_id).identical
