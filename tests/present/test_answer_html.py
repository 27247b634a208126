import pytest
from lxml import html

from citedesk.present.answer_html import answer_html, draft_html
from citedesk.present.tool_data import laid_out
from citedesk.records.answers import AnswerSource, CheckedAnswer
from citedesk.records.claims import Claim


def rendered(text, *figures):
    claims = [
        Claim(
            text=one,
            start=text.index(one),
            end=text.index(one) + len(one),
            verdict="supported",
            reason="",
            source="s",
            **({"kind": "citation"} if one[0] in "nd" else {}),
        )
        for one in figures
    ]
    answer = CheckedAnswer(text=text, claims=claims, sources=[AnswerSource(id="s", label="Close")])
    return html.fragment_fromstring(str(answer_html(answer, "source-")), create_parent=True)


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <b onclick=x>hi</b>",
        "![a](https://example.com/a.png) [b](javascript:alert(1)) <https://example.com>",
        "[a]: https://example.com",
        "It is &#55;&#55; or 2*3*4.",
    ],
)
def test_html_links_images_and_whatever_could_make_a_new_number_stay_text(text):
    shown = rendered(text)
    assert ([element.tag for element in shown.iterdescendants()], shown.text_content().strip()) == (
        ["p"],
        text,
    )


def test_figures_are_links_within_emphasis_lists_and_tables():
    shown = rendered(
        "**$12.50** today\n\n- up 3%\n\n| A | B |\n|:-:|--:|\n| x | 7.1x |", "$12.50", "3%", "7.1x"
    )
    assert [link.getparent().tag for link in shown.iter("a")] == ["strong", "li", "td"]
    assert set(shown.xpath(".//a/@href")) == {"#source-1"}
    assert (shown.xpath(".//@style"), shown.xpath(".//td/@class")) == ([], ["num"])


def test_a_citation_or_a_checked_address_shows_as_the_number_of_its_source():
    passage, address = "d288661c45ea0x14", "https://example.com/story"
    text = f"Up [3%] [n1], in `{passage}`. See [the story]({address})."
    shown = rendered(text, "3%", "n1", passage, address)
    assert shown.text_content().strip() == "Up [3%] [1], in [1]. See the story [1]."
    assert shown.xpath(".//a/@href") == ["#source-1"] * 4
    assert draft_html(f"Up [n1], in [{passage}].").striptags() == "Up […], in […]."


def test_a_text_cannot_forge_a_link_or_put_one_in_an_attribute():
    shown = rendered("\ue0007\ue001\n\n```$5\ncode\n```", "$5")
    assert (shown.xpath(".//a"), shown.xpath(".//pre/text()")) == ([], ["code\n"])


def test_tool_data_is_fields_and_tables_and_says_what_it_leaves_out():
    shown = laid_out({"next_offset": None, "dayBars": [{"close": 1234.5, "open": None}] * 31})
    ((name, table),) = shown.parts
    assert (name, table.headings, table.rows[0][0].text, table.left_out) == (
        "Day Bars",
        ["Close"],
        "1,234.5",
        1,
    )
    deep = []
    for _ in range(200):
        deep = [{"a": {"b": deep}}]
    assert laid_out(deep).shape == "fields"
