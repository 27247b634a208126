from tests.support import commands_reference as reference


def test_the_command_reference_follows_the_help_texts():
    assert reference.MANUAL.read_text(encoding="utf-8") == reference.manual_page(), "run `make commands`"
