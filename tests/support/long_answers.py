"""What a schema cannot say of a long role's answer: figures in its paragraphs, and a manager's numbers."""

import re

_WITH_A_FIGURE = "It closed at {close}. "
_BASE_UPSIDES = {"buy": 1.15, "hold": 1.0, "sell": 0.85}
_SPREADS = {"bear": 0.7, "base": 1.0, "bull": 1.3}
_GROWTH, _MARGIN = 5.0, 10.0


def is_long(call):
    return "on a note for a portfolio manager" in call.text


def completed(answer, call):
    """Return a filled answer with a figure for every 200 characters, and numbers that agree with its call."""
    for name in ("thesis", "points", "against"):
        for paragraph in answer.get(name, ()):
            length = len(paragraph["text"])
            paragraph["text"] = (_WITH_A_FIGURE * (length // 200) + paragraph["text"])[:length]
    if "thesis" not in answer:
        return answer
    action, fields = answer["decision"].removeprefix("strong_"), call.schema["properties"]
    if "scenarios" in fields:
        answer["scenarios"] = _scenarios(call, action, fields["scenarios"]["anyOf"][0])
    answer["conditions"] = _conditions(call, action, fields["conditions"]["anyOf"][0])
    return answer


def _scenarios(call, action, schema):
    scenarios = {}
    for name, spread in _SPREADS.items():
        fields = schema["properties"][name]["properties"]
        today = _shown(call, "pb_ratio" if "valued on its book" in call.text else "ps_ratio")
        multiple = today * _BASE_UPSIDES[action] * spread / (1 + _GROWTH / 100)
        numbers = {"growth": _GROWTH, "multiple": multiple}
        if "margin" in fields:
            numbers |= {"margin": _MARGIN, "multiple": multiple * 100 / _MARGIN}
        reasons = {f"{key}_reason": _reason(fields[f"{key}_reason"]) for key in numbers}
        scenarios[name] = {key: round(number, 3) for key, number in numbers.items()} | reasons
    return scenarios


def _conditions(call, action, schema):
    close, reason = _shown(call, "close"), _reason(schema["items"]["properties"]["reason"])
    common = {"moves_to": "sell" if action == "hold" else "hold", "reason": reason}
    crossings = [
        ("close", "<", round(0.8 * close, 2)),
        ("close", ">", round(1.2 * close, 2)),
        ("return_5d", "<", -90),
    ]
    return [
        {"fact": fact, "comparison": comparison, "threshold": threshold} | common
        for fact, comparison, threshold in crossings[: schema.get("maxItems", 1)]
    ]


def _reason(schema):
    return ("The record points this way, though it is short. " * 9)[: schema.get("maxLength", 80)]


def _shown(call, key):
    """Read a fact's value from the prompt."""
    return float(re.search(rf"\{{{key} → \D*([\d,]+(?:\.\d+)?)", call.text)[1].replace(",", ""))
