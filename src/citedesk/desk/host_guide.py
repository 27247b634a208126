"""This module tells an MCP host's model how to write a research note, in the words that the desk's roles are told."""

import json
from collections.abc import Mapping

from citedesk.desk.form import MOST_AGAINST
from citedesk.desk.host_material import HOST_ROLES
from citedesk.desk.long_form import MOST_CONDITIONS, MOST_THESIS
from citedesk.desk.long_prompts import HOUSE_RULES
from citedesk.desk.long_roles import LongRole
from citedesk.desk.prompts import language_name

_EXAMPLE = {
    "news": {
        "points": [{"text": "The plant reopened [e2], and the backlog is {backlog}.", "cites": ["e2"]}],
        "view": "neutral",
    }
}
_FORM = f"""\
## The draft
It is one JSON object with a part for each role, as check_note's schema says. For another stock, one part might be:
{json.dumps(_EXAMPLE)}
Only `manager` is required, but each part that you leave out is missing from the note. Code writes the tables and \
the rest. For more of the filings or the news, call search with the same `ticker` and `as_of`, and cite a result \
by its `id` like any passage. Take no figure or id from any other tool."""
_LOOP = """\
## Check it
1. Call check_note with the evidence's `check_with` arguments and your `draft`. Do not show the draft in the chat.
2. If it returns `faults`, mend each one, leave the rest as it is, and send the whole draft again. Nothing is kept \
between calls. Take out a claim that you cannot support. After five tries, stop and tell the user what still fails.
3. When it returns `note`, show that Markdown whole and unedited, in a document or a file if you can make one. \
Add no figure of your own around it. Never present as the note a text that check_note did not return."""


def opening_request(arguments: Mapping[str, str]) -> str:
    """Ask for a note. `arguments` are those of the evidence tool."""
    call = json.dumps({**arguments, "with_guide": False}, ensure_ascii=False)
    return (
        f"Write a research note on {arguments['ticker']} with citedesk. First call note_evidence with {call}. "
        "Its `material` is what you may use."
    )


def guide(lang: str) -> str:
    """Write the house rules, each role's task, the form of the draft, and how to have it checked."""
    desk = (
        "## The desk\nTake these roles in order. Each adds something, and none says again what another has said. "
        "Leave out an analyst who is not among the evidence's `analysts`."
    )
    language = "" if lang.lower().startswith("en") else f"\n- Write each text in {language_name(lang)}."
    rules = f"## House rules\n{HOUSE_RULES}{language}"
    return "\n\n".join([rules, desk, *map(_task_of, HOST_ROLES), _FORM, _LOOP])


def _task_of(role: LongRole) -> str:
    room = f"Paragraphs in `points`: up to {role.points}, each of at most {role.characters} characters."
    if role.concludes:
        room = (
            "- `scenarios`: as the evidence's `scenario_rules` say.\n"
            f"{room} In `thesis`: up to {MOST_THESIS}. In `against`: up to {MOST_AGAINST}. "
            f"Conditions: up to {MOST_CONDITIONS}, each on an id among the facts. It must all fit one page, so keep a "
            "paragraph of `thesis` to about a hundred words, one of `against` to sixty, and a reason to one sentence."
        )
    return f"### {role.name}\n{role.instructions}\n{room}"
