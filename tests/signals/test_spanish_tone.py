"""The built-in tone reads Spanish by stems, and only in Spanish texts."""

import numpy as np
import polars as pl
import pytest

from citedesk.signals.spanish import spanish_lexicon, stem
from citedesk.signals.tone import tones

CASES = [
    ("Acme decepciona", -1),
    ("Los resultados de Acme decepcionarían al mercado", -1),
    ("Acme mejorará sus márgenes", 1),
    ("Acme no mejorará sus márgenes", -1),
    ("Acme cierra el año sin pérdidas", 1),
    ("Las ventas de Acme caen un 4%", -1),
    ("La deuda de las filiales cae un 4%", 1),
    ("Acme reduce un 20% sus pérdidas", 1),
    ("Cae el paro en mayo", 1),
    ("El desempleo se dispara", -1),
    ("El beneficio cae por los costes", -1),
    ("Acme gana 20 millones, un 30% menos", -1),
    ("Acme pierde 20 millones, un 30% menos", 1),
    ("Acme vende un 5% menos", -1),
    ("Acme cree que solo habrá una junta para el tema", 0),
    ("Acme names a Lider executive to the Alta board", 0),
    ("Software error at the Mora plant", 0),
    ("Grave matters: Acme to cede control", 0),
    ("Sin stocks gain", 1),
    ("Banco de Chile gains", 1),
    ("", 0),
]


@pytest.mark.parametrize(("text", "sign"), CASES)
def test_the_sign_of_a_headline(text, sign):
    assert np.sign(tones(pl.Series([text]))[0]) == sign


def test_a_texts_tone_does_not_depend_on_its_neighbours():
    texts = [text for text, _ in CASES]
    assert list(tones(pl.Series(texts))) == [tones(pl.Series([text]))[0] for text in texts]


def test_no_two_kinds_share_a_stem():
    lexicon = spanish_lexicon()
    assert [word for word, kind in lexicon.stemmed.items() if lexicon.stems[stem(word)] != kind] == []


def test_an_imported_lexicon_is_not_stemmed():
    imported = pl.DataFrame({"word": ["mejora"], "polarity": [1]})
    assert list(tones(pl.Series(["Acme mejora", "Acme mejorará"]), imported)) == [0.5, 0]
