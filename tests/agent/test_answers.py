"""An answer is filled in before anyone sees it, and its figures lead to their sources."""

import asyncio
import re

import httpx

from citedesk import Workspace
from tests.support.markets import DAY, load
from tests.support.model_server import Raw, script
from tests.support.verifying import verifying
from tests.support.web import running

ACME = {"ticker": "ACME"}
LOOK = [("price_summary", ACME), ("indicators", ACME)]
DRAFT = (
    "ACME closed at {close}. Its gap to the 50-session average is {= close / sma_50 - 1}. It fired its chief."
)


def flags(server):
    return "--as-of", DAY, "--model", server.options["model"], "--base-url", server.options["base_url"]


def streamed(workspace, server, **options):
    pieces = []

    async def talk():
        async with workspace.conversation(as_of=DAY, **server.options, **options) as agent:
            return await agent.send("How is ACME?", on_text=pieces.append)

    return asyncio.run(talk()), pieces


def test_a_formula_is_filled_in_wherever_the_answer_goes(workspace, server):
    facts = workspace.evidence("ACME", DAY).facts
    close, distance = f"${facts['close'].value:.2f}", facts["close_vs_sma_50"].value
    server.behave = script(LOOK, DRAFT)
    chat, pieces = streamed(workspace, server)
    assert "{= close / sma_50 - 1}" in server.calls[0].text
    assert len(pieces) == 3
    assert "".join(pieces) == chat.answer
    assert chat.answer.startswith(f"ACME closed at {close}.")
    assert f"is {distance:.2f}%." in chat.answer
    assert all(chat.answer[claim.start : claim.end] == claim.text for claim in chat.claims)
    price, formula, average = chat.sources
    assert (price.label, price.company, price.period, price.value) == ("Close", "ACME", DAY, close)
    assert (average.tool, formula.operands) == ("indicators", [price.id, average.id])
    assert {price.id, formula.id} <= {claim.source for claim in chat.claims}
    assert chat.unchecked == ["It fired its chief."]
    assert chat.verifier is None
    assert workspace.runs.result("last") == chat
    assert workspace.runs.get("last").documents["transcript"]["messages"][-1]["text"] == chat.answer
    assert workspace.runs.verify("last").ok


def test_the_persons_own_numbers_go_into_a_formula_about_the_person(workspace, server):
    close = workspace.evidence("ACME", DAY).facts["close"].value
    question = "I bought 40 shares at $250. How am I doing?"
    draft = "Your result is {= 40 * (close - 250)}, or {= 100 * (close / 250 - 1)} on your cost."
    server.behave = script(LOOK[0], draft)
    chat = workspace.chat(question, as_of=DAY, **server.options)
    assert f"${40 * abs(close - 250):,.2f}" in chat.answer
    assert f"{100 * abs(close / 250 - 1):.1f}" in chat.answer
    assert {source.label for source in chat.sources if source.personal} == {"Your shares", "Your price"}
    assert workspace.runs.verify("last").ok

    for false in ("ACME's gap to its high is {= 250 - close}.", "Your result is {= 41 * (close - 250)}."):
        server.behave = script(LOOK[0], false)
        assert workspace.chat(question, as_of=DAY, **server.options).answer is None


def test_a_continued_conversation_keeps_its_sources_and_their_companies(workspace, server):
    story = workspace.evidence("ACME", DAY).news[0].headline
    server.behave = script(("news", ACME), "Noted.")
    first = workspace.chat("Any news? I hold 350 shares.", as_of=DAY, **server.options)
    server.behave = lambda call: Raw(f"{story} [n1]. You hold 350 shares.")
    told, mine = Workspace().chat("Again?", run=first.run_id).sources
    assert (told.label, told.company, told.tool, told.call) == (story, "ACME", "news", 1)
    assert mine.personal


def test_the_terminal_lists_the_sources_apart_from_the_answer(workspace, server, cli):
    close = workspace.evidence("ACME", DAY).facts["close"].value
    server.behave = script(LOOK[0], f"ACME closed at ${close}. It fired its chief.")
    done = cli("chat", "-m", "Well?", *flags(server))
    assert done.out == f"ACME closed at ${close}. It fired its chief.\n"
    assert f"${close}: Close · ACME · {DAY} · price_summary (call 1)" in done.err
    assert "Nothing checked these sentences:\n  It fired its chief." in done.err
    assert "No verifier read the wording." in done.err


def test_the_app_links_each_figure_to_its_source_and_keeps_text_as_text(workspace, server):
    load(
        workspace, {"news": 'ticker,date,headline\nBOLT,2024-06-13,Bolt pays a fine of $38 million & "on=x\n'}
    )
    server.behave = script(
        ("news", {"ticker": "BOLT"}), "Bolt paid a fine of $38 million. <b>Ask</b> for more."
    )
    chat = workspace.chat("News?", as_of=DAY, **server.options)
    with running(workspace) as url:
        page = httpx.get(f"{url}/runs/{chat.run_id}").text
    anchor = re.search(r'<a class="cite" href="#([\w-]+)" title="[^"<>]+">\$38 million</a>', page)[1]
    source = page.partition(f'<li id="{anchor}">')[2].partition("</li>")[0]
    assert "million &amp; &#34;on=x" in source
    assert 'href="#call-1"' in source
    assert 'id="call-1"' in page
    assert "&lt;b&gt;Ask" in page


def doubting(server):
    """The model first says that the stock is doomed, which the verifier faults, and then leaves that out."""
    verifier = verifying({"doomed": "contradicted"})
    writer = script(
        LOOK[0],
        lambda call: (
            "It closed at {close}." + ("" if "not shown" in call.text else " It is doomed at {close}.")
        ),
    )
    server.behave = lambda call: verifier(call) or writer(call)


def test_nothing_is_streamed_until_the_verifier_has_passed_it(workspace, server):
    doubting(server)
    chat, pieces = streamed(workspace, server, verifier=server.options["model"])
    assert pieces == [chat.answer]
    assert "doomed" not in chat.answer
    assert chat.verifier == server.options["model"]
    assert [call.step for call in workspace.runs.get("last").calls].count("turn_1/verifier") == 2
    assert workspace.runs.verify("last").ok


def test_an_answer_that_the_cap_keeps_from_the_verifier_is_not_shown(workspace, server):
    doubting(server)
    chat, pieces = streamed(workspace, server, verifier=server.options["model"], max_calls=2)
    assert (chat.outcome, chat.answer, chat.verifier, pieces) == ("capped", None, None, [])


def test_a_line_that_checks_nothing_says_so(workspace, server):
    server.behave = script("It is {close}, or $5.")
    chat = workspace.chat("Well?", {"lineId": "plain"}, verifier=server.options["model"], **server.options)
    assert (chat.answer, chat.figures_checked, chat.verifier) == ("It is {close}, or $5.", False, None)
    assert "verifier will not run" in chat.notes[0]
