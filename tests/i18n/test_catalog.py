"""Every catalogue has every message of the source, with the same placeholders."""

import ast
import re
import subprocess
import sys
from string import Formatter

import pytest
from babel.messages.pofile import read_po

from citedesk.i18n.extraction import source_messages, update_catalog
from citedesk.i18n.languages import CATALOG_FOLDER, translated_languages

PHRASE_MAKERS = ("Phrase", "Phrase.plural", "Phrase.in_context")


@pytest.fixture(scope="module")
def source():
    return {(message.context, message.id) for message in source_messages() if message.id}


@pytest.fixture(params=translated_languages())
def catalog(request):
    with (CATALOG_FOLDER / f"{request.param}.po").open("rb") as file:
        return [message for message in read_po(file, abort_invalid=True) if message.id]


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def placeholders(text):
    """Return the `{name:format}` fields, and the number of choices in each `<a|b|c>`."""
    fields = {(name, spec) for _, name, spec, _ in Formatter().parse(text) if name is not None}
    return fields, [choices.count("|") for choices in re.findall(r"<[^<>]*\|[^<>]*>", text)]


def test_there_is_a_spanish_catalogue():
    assert "es" in translated_languages()


def test_the_catalogue_has_just_the_messages_of_the_source(source, catalog):
    listed = {(message.context, message.id) for message in catalog}
    assert source - listed == set(), "run `make messages`, and translate these"
    assert listed - source == set(), "these are no longer used: run `make messages`"


def test_every_message_is_translated_with_the_same_placeholders(catalog):
    for message in catalog:
        assert not message.fuzzy, message.id
        for translation in forms(message.string):
            assert translation, f"no translation of {message.id!r}"
            assert placeholders(translation) == placeholders(forms(message.id)[-1]), message.id


def test_babel_finds_every_phrase_in_the_code(source):
    """Babel reads tokens, and can miss a phrase that is deep inside another's arguments."""
    extracted = {text for _, message_id in source for text in forms(message_id)}
    for path in CATALOG_FOLDER.parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func) in PHRASE_MAKERS:
                assert not any(isinstance(arg, ast.JoinedStr) for arg in node.args), f"an f-string in {path}"
                texts = [arg.value for arg in node.args if isinstance(arg, ast.Constant)]
                assert set(texts[-1:]) <= extracted, path


def test_updating_adds_new_messages_keeps_translations_and_drops_the_unused(tmp_path):
    package, path = tmp_path / "package", tmp_path / "fr.po"
    package.mkdir()
    (package / "code.py").write_text('Phrase("Buy")\nPhrase("Gone")\n')
    assert update_catalog(path, source_messages(package)) == ["Buy", "Gone"]
    path.write_text(path.read_text().replace('"Buy"\nmsgstr ""', '"Buy"\nmsgstr "Acheter"'))
    (package / "code.py").write_text('Phrase("Buy")\n')
    (package / "page.html").write_text('{{ _("Sell {ticker}", ticker=ticker) }}')
    assert update_catalog(path, source_messages(package)) == ["Sell {ticker}"]
    assert "Acheter" in path.read_text()
    assert "Gone" not in path.read_text()


@pytest.mark.parametrize(("lang", "loaded"), [("en", "False"), ("es", "True")])
def test_only_another_language_loads_a_catalogue(lang, loaded):
    program = (
        "import sys; from citedesk.present.labels import label;"
        f"label('buy', '{lang}'); print('babel.messages' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == loaded
