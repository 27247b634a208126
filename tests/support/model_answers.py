"""Valid answers to the desk's calls, made from their schemas and prompts."""

import re
import zlib

from tests.support.fixed_answers import fixed_answer, is_fixed
from tests.support.long_answers import completed, is_long

FILLER = "The evidence is mixed and deserves a careful second look before anyone acts on it. " * 10


def filled_pack(call, salt=0):
    """For each stock of a pack, a valid answer that cites that stock's own sources."""
    shape, answers = call.schema["$defs"]["answer"], {}
    for label, block in re.findall(r"<(s\d+)>\n(.*?)\n</\1>", call.text, re.S):
        ids = re.findall(r"\{(\w+)\} = ", block) + re.findall(r"^([nmp]\d+)\b", block, re.M)
        shape["properties"]["points"]["items"]["properties"]["cites"]["items"]["enum"] = ids
        shape["properties"] |= dict.fromkeys(
            shape["properties"].keys() & {"against"}, shape["properties"]["points"]
        )
        answers[label] = filled(shape, salt + zlib.crc32(block.encode()))
    return answers


def varied(call, salt=0):
    """A valid answer to any call, which depends on its prompt alone."""
    return at_its_limits(call, salt if "$defs" in call.schema else salt + zlib.crc32(call.text.encode()))


def at_its_limits(call, salt=0):
    """A valid answer of the greatest length, for a pack, a quick role or a long one."""
    if is_fixed(call):
        return fixed_answer(call, salt)
    if "$defs" in call.schema:
        return filled_pack(call, salt)
    reply = filled(call.schema, salt)
    return completed(reply, call) if is_long(call) else reply


def filled(schema, salt=0):
    """A valid answer at the schema's limits. It cites as many different sources as it can."""
    turn = iter(range(salt, 10**12))

    def fill(node):
        if "anyOf" in node:
            return None
        if "enum" in node:
            return node["enum"][next(turn) % len(node["enum"])]
        if node["type"] == "object":
            return {name: fill(child) for name, child in node["properties"].items()}
        if node["type"] == "array":
            return [fill(node["items"]) for _ in range(node.get("maxItems", 1))]
        start = next(turn) % 40
        return FILLER[start : start + node.get("maxLength", 80)]

    return fill(schema)


def answer(call, text=None, cites=None, **fields):
    """A valid answer, but for the given first point and fields."""
    reply = at_its_limits(call) | fields
    if text:
        reply["points"] = [{"text": text, "cites": cites or reply["points"][0]["cites"]}]
    return reply
