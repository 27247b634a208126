"""This module finds who says each paragraph of a call's transcript."""

import re
from collections import Counter
from typing import Literal, NamedTuple

from citedesk.documents.blocks import Block, Paragraph, ends_sentence

_WORD = r"[A-ZÀ-ÖØ-ÞĀ-Ž][\w.'’-]{0,24}"
_NAME = rf"{_WORD}(?: (?:(?:de|del|da|di|van|von|der|den|la|le|bin|al) ){{0,2}}[(\"“]?{_WORD}[)\"”]?){{0,4}}(?:,? (?:Jr|Sr)\.?)?"
_SIDE = r"<?(?:[QA] ?[-–—:] ?)?"
_ROLE = re.compile(
    r"\b(?:operator|moderator|analysts?|speaker|participant|representative|chief|officer|president|chair\w*|director|head"
    r"|founder|treasurer|investor relations|executive|C[A-Z]O|[ES]?VP|IR|operador)\b",
    re.I,
)
_INLINE = re.compile(
    rf"{_SIDE}(?P<name>{_NAME}|[A-Z][a-z]+(?: [a-z]+){{1,2}})(?P<title>(?: [-–—]{{1,2}} |, | \()[^:]{{2,90}})?>? ?: (?=\S)"
)
_OWN_LINE = re.compile(
    rf"{_SIDE}(?P<name>{_NAME})(?P<title>(?: ?[–—] ?| --? |, | \()[^:?!]{{2,160}})?(?: \{{BIO [^}}]*\}})?(?: \[\d+\])?>?:?"
)
_PART_OF_CALL = re.compile(
    r"(?:(?:company|corporate|conference call|call|other) )?partici\w+|executives|analysts|presentation|contents"
    r"|prepared remarks|management discussion section|questions?[ -](?:and|&)[ -]answers?(?: se\w+)?|q ?& ?a(?: session)?"
    r"|disclaimer|definitions|forward-looking statements",
    re.I,
)
_NOT_NAMES = frozenset(
    "call company conference date duration earnings fiscal inc inc. corp corp. corporation note period quarter results "
    "source thank thanks ticker time transcript yes no okay sure good the first second third fourth".split()
)


class _Turn(NamedTuple):
    """A turn starts with the speaker's name, either before the words or on a line of its own."""

    name: str
    layout: Literal["inline", "titled", "bare"]


def mark_speakers(blocks: list[Block], name: str, *, is_transcript: bool) -> bool:
    """Set each block's speaker if the document is a transcript, and say whether any was found.

    Without `is_transcript`, it must show that it is one: a note's "Risks:" is no speaker.
    """
    texts = [block.text if isinstance(block, Paragraph) else "" for block in blocks]
    turns = _turns(blocks, texts)
    if not turns or not (is_transcript or _is_call(turns, " ".join([name, *texts[:8]])[:1500])):
        return False
    speaker = None
    for position, block in enumerate(blocks):
        if position in turns:
            speaker = turns[position].name
        elif _names_part_of_call(texts[position]):
            speaker = None
        block.speaker = speaker
        if isinstance(block, Paragraph):
            block.is_heading = _names_part_of_call(block.text) or (block.is_heading and position not in turns)
    return True


def _names_part_of_call(text: str) -> bool:
    return len(text) < 40 and bool(_PART_OF_CALL.fullmatch(text.rstrip(":")))


def _is_call(turns: dict[int, _Turn], opening: str) -> bool:
    names = Counter(turn.name.lower() for turn in turns.values())
    if len(names) < 2:
        return False
    mentions_call = re.search(r"\bcall\b|conference|webcast", opening, re.I)
    if "transcript" in opening.lower() or ("operator" in names and (mentions_call or names["operator"] > 1)):
        return True
    people = Counter(turn.name for turn in turns.values() if turn.layout != "bare" and " " in turn.name)
    return bool(mentions_call) and sum(1 for count in people.values() if count > 1) >= 2


def _turns(blocks: list[Block], texts: list[str]) -> dict[int, _Turn]:
    """Return the turns by the block where each starts. A list of participants has names but no speech."""
    labels = {
        position: turn
        for position, block in enumerate(blocks)
        if isinstance(block, Paragraph) and (turn := _label(block))
    }
    counts = Counter(turn.name for turn in labels.values())
    turns = {}
    title_line = None
    for position, turn in labels.items():
        if position == title_line:
            continue
        following = texts[position + 1 : position + 4]
        if turn.layout == "bare" and following and _is_job_title(following[0], turn.name):
            turn, title_line = turn._replace(layout="titled"), position + 1
            following = [text for text in following[1:] if text not in ("Q", "A")]
        elif position + 1 in labels and turn.layout != "inline":
            continue
        known = counts[turn.name] > 1 or _ROLE.search(turn.name) or _is_full_name(turn.name)
        speaks = turn.layout == "inline" or (following and _is_speech(following[0]))
        if known and speaks:
            turns[position] = turn
    inline = {
        position
        for position, turn in turns.items()
        if turn.layout == "inline" and not _ROLE.search(turn.name)
    }
    if len(inline) * 4 < len(turns) - len(inline):
        return {position: turn for position, turn in turns.items() if position not in inline}
    return turns


def _label(paragraph: Paragraph) -> _Turn | None:
    text = paragraph.text
    if _names_part_of_call(text):
        return None
    found = _INLINE.match(text[:200])
    if (
        found
        and _is_name(found["name"])
        and (not found["title"] or found["title"].lstrip(" ,(-–—")[:1].isupper())
    ):
        return _Turn(found["name"], "inline")
    if len(text) > 200 or (
        text.endswith(".") and not re.search(r"\b(?:Inc|Co|Corp|Ltd|Jr|Sr|[A-Z])\.$", text)
    ):
        return None
    found = _OWN_LINE.fullmatch(text)
    emphasis = paragraph.emphasis.rstrip(" ,:-–—")
    if emphasis != text and re.fullmatch(_NAME, emphasis) and _is_full_name(emphasis) and " - " in text:
        return _Turn(emphasis, "titled")
    if (
        found
        and _is_name(found["name"])
        and (" " in found["name"] or _ROLE.search(text) or text.endswith(":"))
    ):
        return _Turn(found["name"], "titled" if found["title"] else "bare")
    return None


def _is_name(name: str) -> bool:
    words = name.split()
    if _NOT_NAMES.intersection(word.lower() for word in words) and not _ROLE.search(name):
        return False
    return not words[-1].islower() or bool(_ROLE.search(name))


def _is_full_name(name: str) -> bool:
    return " " in name and not any(map(str.isdigit, name))


def _is_job_title(text: str, name: str) -> bool:
    if name.lower() == "operator" or len(text) > 160 or not _ROLE.search(text) or text.lower() == "operator":
        return False
    words = text.split()
    capitalized = sum(1 for word in words if not word[0].islower())
    return capitalized > len(words) * 0.6 and ": " not in text


def _is_speech(text: str) -> bool:
    return not _names_part_of_call(text) and (
        ends_sentence(text) or len(text) > 60 or text.endswith(("-", "…"))
    )
