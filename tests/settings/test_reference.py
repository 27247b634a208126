import pytest
import typer

from citedesk.cli.app import app
from citedesk.settings.declaring import settings_of
from tests.support import settings_reference as reference


def test_the_keyword_types_and_the_manual_follow_the_declarations():
    assert reference.KEYWORDS.read_text(encoding="utf-8") == reference.keywords_module(), (
        "run `make settings`"
    )
    assert reference.MANUAL.read_text(encoding="utf-8") == reference.manual_page(), "run `make settings`"


@pytest.mark.parametrize("options", reference.TABLES.values())
def test_a_setting_that_declares_a_flag_has_one_with_its_meaning(options):
    commands = typer.main.get_command(app).commands.values()
    helps = [
        (parameter.name, parameter.help or "")
        for c in commands
        for parameter in c.params
        if hasattr(parameter, "help")
    ]
    for name, setting in settings_of(options).items():
        has_flag = any(found == name and text.startswith(setting.meaning) for found, text in helps)
        assert has_flag == (setting.flag is not None), name
