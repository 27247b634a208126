"""What a verifier is shown of the sources."""

from citedesk.checker import Item
from citedesk.checker.excerpts import excerpts_of
from citedesk.checker.premises import Allowance, Premises
from citedesk.checker.restating import in_the_figures_of

CLOSE, WIDE = Allowance(12, 800, only_close=True), Allowance(16, 3_000, only_close=False)
ROUTINE = "Acme held its weekly meeting with dealers. " * 40
LONG = Item("filing", f"{ROUTINE}The court upheld the patent. {ROUTINE}", company="ACME Acme Corp")


def chosen(sentence, items, allowance, used=()):
    return [excerpt.text for excerpt in Premises(items).choose(sentence, used, allowance)]


def test_a_table_row_is_put_into_words_with_its_headings_and_scale():
    table = "(in millions)\n\n| | 2024 | 2023 |\n|---|---|---|\n| Pump sales | $812 | $790 |\n| Rent | $(14) | $(12) |"
    texts = [excerpt.text for excerpt in excerpts_of(Item("t", table))]
    assert "Pump sales was $812 million for 2024, and $790 million for 2023." in texts
    assert texts[-1].startswith("Rent was $14 million (deducted or negative) for 2024")


def test_no_part_of_a_long_sentence_is_lost():
    text = "word " * 400 + "end"
    assert " ".join(excerpt.text for excerpt in excerpts_of(Item("t", text))) == text


def test_the_sentence_that_matters_is_found_in_a_long_source():
    assert chosen("Acme's patent was voided by the court.", [LONG], CLOSE) == ["The court upheld the patent."]
    assert chosen("Acme's patent was voided.", [LONG], WIDE)[0] == "The court upheld the patent."


def test_a_name_or_a_stray_word_is_no_close_match():
    sentence = "Acme dealers boycotted every new valve last winter."
    assert chosen(sentence, [LONG], CLOSE) == []
    assert chosen(sentence, [LONG], WIDE) == ["Acme held its weekly meeting with dealers."]


def test_a_short_source_is_shown_whole_and_in_order():
    short = Item("n1", "Acme met its lenders. They walked out.")
    assert chosen("Talks went well.", [short], CLOSE) == ["Acme met its lenders.", "They walked out."]


def test_an_amount_is_restated_only_if_it_rounds_to_the_sentence_s():
    source = ["Sales were $4,212 million, and costs were $4,190 million."]
    assert in_the_figures_of("Sales hit $4.21 billion in 2024.", source) == [
        "Sales were $4.21 billion, and costs were $4,190 million."
    ]


def test_a_sentence_with_a_derived_amount_gets_no_premise():
    assert in_the_figures_of("Sales rose 5%.", ["Sales were $105 million, after $100 million."]) is None
    assert in_the_figures_of("Sales rose 5%.", ["The fee was $5."]) is None
