"""A pack that is cut off gets more room or is halved, and is never redone stock by stock."""

import re
from collections import Counter

import pytest

from tests.lab.helpers import ONE_PACK
from tests.support.model_server import Raw, varied

CUT_OFF = Raw('{"s1": {"poi', finish="length")
DATES, TURNS = 3, 10
"""The turns are one analyst's, the eight of the rest of the desk, and the one-call rival's."""


def _asked(call):
    """Return the stocks in a call, and its limit on tokens."""
    return len(re.findall(r"^<s\d+>$", call.text, re.M)), call.body["max_tokens"]


@pytest.fixture
def calls_when(run, server):
    """Decide packs of eight with a model that fails as it is told to, and count the calls by kind."""

    def count(failure):
        server.behave = lambda call: failure(*_asked(call)) or varied(call)
        run(**ONE_PACK)
        return Counter(map(_asked, server.calls))

    return count


def each_turn(*calls):
    return Counter(calls * DATES * TURNS)


def test_it_is_asked_again_with_twice_the_room(calls_when):
    assert calls_when(lambda stocks, room: room < 4_500 and CUT_OFF) == each_turn((8, 4_400), (8, 8_800))


def test_it_is_halved_if_it_is_cut_off_again(calls_when):
    found = calls_when(lambda stocks, room: stocks > 4 and CUT_OFF)
    assert found == each_turn((8, 4_400), (8, 8_800), (4, 7_600), (4, 7_600))


def test_it_is_halved_if_its_prompt_is_too_long(calls_when):
    found = calls_when(lambda stocks, room: stocks > 4 and Raw("The request is too large.", status=413))
    assert found == each_turn((8, 4_400), (4, 3_200), (4, 3_200))


def test_it_is_halved_if_the_model_cannot_write_more(calls_when):
    refusal = Raw("max_tokens is over this model's limit.", status=400)
    found = calls_when(lambda stocks, room: refusal if room > 8_192 else stocks > 4 and CUT_OFF)
    assert found == each_turn((8, 4_400), (8, 8_800), (4, 3_200), (4, 3_200))


def test_a_model_that_is_always_cut_off_is_given_up_after_four_calls(calls_when):
    in_each_strategy = [(8, 4_400), (8, 8_800), (4, 7_600), (2, 7_000)]
    assert calls_when(lambda stocks, room: CUT_OFF) == Counter(in_each_strategy * 2 * DATES)
