"""Answer a fixed schema as a hosted model has to: with the ids, the choices and the limits read from the prompt."""

import json
import re
import zlib
from types import SimpleNamespace

from tests.support.long_answers import completed, is_long

FILLER = "The evidence is mixed and deserves a careful second look before anyone acts on it. " * 10
_STOCK = re.compile(r"<(s\d+)>\n(.*?)\n</\1>", re.S)


def is_fixed(call):
    """Say whether a call is a role's or the verifier's, and its schema lists no ids."""
    fields = call.schema.get("properties", {})
    if "points" in fields:
        return "enum" not in _resolved(fields["points"], call.schema)["items"]["properties"]["cites"]["items"]
    return bool(fields.keys() & {"stocks", "opinions"})


def fixed_answer(call, salt=0):
    """Return a valid answer of the greatest length that the prompt allows."""
    schema, text = call.schema, call.text
    if "opinions" in schema["properties"]:
        asked = json.loads(next(line for line in text.splitlines() if line.startswith('{"s1": ')))
        return {"opinions": [{"key": key, "finding": "undecided", "excerpt": 0} for key in asked]}
    if "stocks" not in schema["properties"]:
        return _answer(schema, text, text, salt)
    form = _resolved(schema["properties"]["stocks"]["items"]["properties"]["answer"], schema)
    return {
        "stocks": [
            {"label": label, "answer": _answer(form, text, block, salt + zlib.crc32(block.encode()))}
            for label, block in _STOCK.findall(text)
        ]
    }


def _resolved(node, schema):
    return schema["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node


def _answer(form, prompt, material, salt):
    turn, call = iter(range(salt, 10**12)), SimpleNamespace(text=prompt)
    ids = re.findall(r"^([enmp]\d+|\w+x\d+)(?= \(|:)", material, re.M)
    if not is_long(call):
        ids = re.findall(r"^[^`\n]*\{(\w+)\} = ", material, re.M) + ids
    most_cites = int(re.search(r"`cites` has (?:1|up) to (\d+)", prompt)[1])

    def pick(values):
        return values[next(turn) % len(values)]

    def words(length):
        return FILLER[next(turn) % 40 :][:length]

    def points(name):
        most, length = _limits(name, prompt)
        cited = range(most_cites if ids else 0)
        return [{"text": words(length), "cites": [pick(ids) for _ in cited]} for _ in range(most)]

    answer = dict.fromkeys(form["properties"])
    for name, field in form["properties"].items():
        if "enum" in field:
            answer[name] = pick(field["enum"])
        elif name in ("thesis", "points", "against"):
            answer[name] = points(name)
        elif name == "headline":
            answer[name] = words(int(re.search(r"`headline` has at most (\d+)", prompt)[1]))
        elif name == "answers" and (turns := re.search(r"`answers` is one of: (.*)\.", material)):
            answer[name] = pick(turns[1].split(", "))
    return _completed(answer, prompt) if is_long(call) else answer


def _limits(name, prompt):
    """Return how many texts a list may hold, and how long each may be."""
    if found := re.search(rf"`{name}` has 1 to (\d+) of at most (\d+)", prompt):
        return int(found[1]), int(found[2])
    found = re.search(r"In `points`, write (?:one paragraph|up to (\d+) \w+, each) of at most (\d+)", prompt)
    return int(found[1] or 1), int(found[2])


def _completed(answer, prompt):
    """`completed` reads the manager's limits from a schema, so it is given one made from the prompt."""
    if "thesis" not in answer:
        return completed(answer, SimpleNamespace(text=prompt))
    reason = {"maxLength": int(re.search(r"a reason has at most (\d+)", prompt)[1])}
    most = int(re.search(r"`conditions` has up to (\d+)", prompt)[1])
    fields = {"conditions": {"anyOf": [{"maxItems": most, "items": {"properties": {"reason": reason}}}]}}
    if "`scenarios` is null" not in prompt:
        numbers = ["growth", "multiple"] if "`margin` is null" in prompt else ["growth", "margin", "multiple"]
        case = {"properties": {key: reason for name in numbers for key in (name, f"{name}_reason")}}
        fields["scenarios"] = {"anyOf": [{"properties": dict.fromkeys(("bear", "base", "bull"), case)}]}
    answer = completed(answer, SimpleNamespace(text=prompt, schema={"properties": fields}))
    for case in (answer["scenarios"] or {}).values():
        case.setdefault("margin", None)
        case.setdefault("margin_reason", "")
    return answer
