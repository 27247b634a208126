import pickle
from datetime import date

import pytest

from citedesk.i18n import Phrase, label_language, restore_phrase, store_phrases, translate
from citedesk.records.lab import Verdict
from citedesk.text.formatting import format_day, format_value

NETS = "{who} nets {net:+.1f}% a year, with a Sharpe of {sharpe:.2f} ± {error:.2f}."
IN_SPANISH = "La regla gana un -2,5 % neto anual, con un Sharpe de -0,10 ± 0,38."


def earned(who):
    return Phrase(NETS, who=who, net=-2.5, sharpe=-0.1, error=0.38)


def test_a_phrase_is_english_until_it_is_translated():
    phrase = earned(Phrase("The rule"))
    assert phrase == "The rule nets -2.5% a year, with a Sharpe of -0.10 ± 0.38."
    assert translate(phrase, "es") == IN_SPANISH
    assert translate(phrase, "fr") == phrase
    assert translate(pickle.loads(pickle.dumps(phrase)), "es") == IN_SPANISH


@pytest.mark.parametrize("text", ["The rule", "gpt-4.1 1,000.5", "{net} {0.__class__}", ""])
def test_other_peoples_text_is_neither_translated_nor_formatted(text):
    assert translate(text, "es") == text
    assert translate(earned(text), "es").startswith(f"{text} gana")
    assert translate(Phrase.joined(" ", [text]), "es") == text


def test_plurals_follow_the_count():
    def tried(count):
        return Phrase.plural(
            "{count} configuration tried on this data", "{count} configurations tried on this data", count
        )

    assert tried(1) == "1 configuration tried on this data"
    assert tried(2) == "2 configurations tried on this data"
    assert translate(tried(1), "es") == "1 configuración probada con estos datos"
    assert translate(tried(1_000_000), "es") == "1000000 configuraciones probadas con estos datos"


def test_a_context_tells_two_meanings_apart():
    assert translate(Phrase("Close"), "es") == "Cierre"
    assert translate(Phrase.in_context("button", "Close"), "es") == "Cerrar"


def test_nothing_joined_is_empty_in_any_language():
    assert translate(Phrase.joined(" ", []), "es") == ""


def test_a_stored_sentence_is_translated_after_a_trip_through_json():
    text = Phrase.joined(" ", [Phrase("No edge after costs."), earned(Phrase("The rule"))])
    verdict = Verdict(finding="no_edge", text=text, desk="", warnings=[], phrases=store_phrases([text]))
    stored = Verdict.model_validate_json(verdict.model_dump_json())
    assert (
        translate(restore_phrase(stored.text, stored.phrases), "es")
        == f"Sin ventaja tras costes. {IN_SPANISH}"
    )


def test_a_sentence_stored_alone_stays_english_unless_it_is_a_whole_message():
    english = str(earned("{Yours}"))
    assert translate(restore_phrase(english, []), "es") == english
    assert translate(restore_phrase("No edge after costs.", []), "es") == "Sin ventaja tras costes."


@pytest.mark.parametrize(
    ("asked", "language"),
    [("es", "es"), ("ES_mx", "es"), ("es,en;q=0.9", "es"), ("Español", "es"), ("est", "en"), ("../es", "en")],
)
def test_the_language_of_labels(asked, language):
    assert label_language(asked) == language


@pytest.mark.parametrize(
    ("value", "unit", "english", "spanish"),
    [
        (95359e6, "USD", "$95.36 billion", "95,36 mil millones de USD"),
        (-1234.5, "CHF", "−CHF 1,234.50", "−1.234,50\u00a0CHF"),
        (2.5, "%", "2.50%", "2,50\u00a0%"),
        (310, "GBp", "310.00 pence", "310,00 peniques"),
    ],
)
def test_values(value, unit, english, spanish):
    assert format_value(value, unit) == english
    assert format_value(value, unit, "es") == spanish


def test_dates():
    assert format_day(date(2024, 9, 3)) == "3 September 2024"
    assert format_day(date(2024, 9, 3), "es") == "3 de septiembre de 2024"
