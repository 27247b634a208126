"""True and corrupted statements made from TAT-QA (Zhu et al., ACL 2021). None of the checker's code is used here.

Its annotators wrote the answers, scales and derivations that the table statements rest on.
"""

import gzip
import json
import re
from typing import NamedTuple

NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
CURRENCY = r"[$€£] ?|RMB |EUR |GBP "
AMOUNT = re.compile(
    rf"(?P<currency>{CURRENCY})(?P<number>{NUMBER})(?P<scale> (?:thousand|[mb]illion))?|(?P<percent>{NUMBER})%"
)
OPPOSITES = {
    "increase": "decrease",
    "increased": "decreased",
    "rose": "fell",
    "grew": "declined",
    "up": "down",
}
OPPOSITES |= {after: before for before, after in OPPOSITES.items()}
MOVED = re.compile(
    rf"\b({'|'.join(OPPOSITES)})(?= (?:by |of )?(?:approximately )?(?:[$€£] ?{NUMBER}|{NUMBER}%))"
)
SCALE_NOTES = {
    "thousand": r"thousand|['’$£€(] ?(?:1,)?000|000s",
    "million": r"million|[$€£] ?m\b",
    "billion": r"billion|bn",
}


class Statement(NamedTuple):
    kind: str
    text: str
    """The figure that corruption changes is the first amount from `start` on."""
    start: int = 0


def documents(path):
    """Each report's source, as Markdown, and the true statements made from it."""
    for report in json.loads(gzip.decompress(path.read_bytes())):
        rows, paragraphs = report["table"]["table"], [p["text"] for p in report["paragraphs"]]
        lines = [
            "| " + " | ".join(cell.replace("|", "/").replace("\n", " ") for cell in row) + " |"
            for row in rows
        ]
        source = "\n\n".join([*paragraphs, "\n".join([lines[0], "|" + "---|" * len(rows[0]), *lines[1:]])])
        yield (
            source,
            [*_from_text(paragraphs), *dict.fromkeys(_from_table(rows, report["questions"], source))],
        )


def corruptions(statement):
    text, found = statement.text, AMOUNT.search(statement.text, statement.start)
    if not found:
        return

    def swap(span, new):
        return text[: span[0]] + new + text[span[1] :]

    digits = found.span("number" if found["number"] else "percent")
    places = [at for at in range(*digits) if text[at].isdigit()]
    at = places[len(text) % len(places)]
    yield "digit", swap((at, at + 1), str((int(text[at]) + 2 + len(text) % 5) % 9 + 1))
    if found["scale"]:
        yield (
            "scale",
            swap(
                found.span("scale"),
                " million" if found["scale"] != " million" else (" billion", " thousand")[len(text) % 2],
            ),
        )
    if moved := MOVED.search(text):
        yield "sign", swap(moved.span(), OPPOSITES[moved[0]])
    elif statement.kind == "table cell":
        start = found.start()
        yield "sign", swap((start - 1, start), "") if text[start - 1] == "-" else swap((start, start), "-")
    if found["percent"]:
        yield (
            "unit",
            swap(found.span(), (f"${found['percent']}", f"{found['percent']} basis points")[len(text) % 2]),
        )
    else:
        other = "€" if "$" in found["currency"] else "$"
        yield (
            "unit",
            swap(found.span(), f"{found['number']}%")
            if len(text) % 2
            else swap(found.span("currency"), other),
        )


def _from_text(paragraphs):
    for paragraph in paragraphs:
        for sentence in re.split(r"(?<=[a-z\d%)]\.)\s+(?=[A-Z])", paragraph):
            if found := AMOUNT.search(sentence):
                yield Statement("sentence as written", sentence)
                if (
                    respelt := sentence[: found.start()] + _respell(found) + sentence[found.end() :]
                ) != sentence:
                    yield Statement("sentence with a figure respelt", respelt, len(respelt))


def _respell(found):
    """The same amount rescaled, abbreviated or rounded."""
    if found["percent"]:
        return f"{found['percent']} percent"
    value, currency = float(found["number"].replace(",", "")), found["currency"].strip()
    if found["scale"] == " billion":
        return f"{currency}{value * 1000:,.0f} million"
    if found["scale"] == " million" and value >= 10 and "." in found["number"]:
        return f"about {currency}{value:,.0f} million"
    return (
        f"{currency}{found['number']}{found['scale'][1].upper().replace('T', 'k')}"
        if found["scale"]
        else found[0]
    )


def _from_table(rows, questions, source):
    cells = _cells(rows)
    for question in questions:
        scale = question["scale"]
        if scale in SCALE_NOTES and not re.search(SCALE_NOTES[scale], source, re.I):
            continue  # the annotator knew the scale from a page that is not in the data
        if question["answer_type"] in ("span", "multi-span") and question["answer_from"] != "text" and scale:
            for answer in question["answer"]:
                if (cell := cells.get(_digits(answer))) and (amount := _amount(cell, scale, source)):
                    lead = f"{cell.label} in {cell.year} was "
                    yield Statement("table cell", f"{lead}{amount}.", len(lead))
        change = re.fullmatch(
            rf"\(?({NUMBER})-({NUMBER})\)?(/\2)?", re.sub(r"[\s$]", "", question["derivation"])
        )
        new, old = (cells.get(_digits(number)) for number in change.groups()[:2]) if change else (None, None)
        if (
            new
            and old
            and new.label == old.label
            and new.year > old.year
            and "%" not in new.text
            and "(" not in new.text + old.text
        ):
            scales = {
                q["scale"] for q in questions if q["scale"] in SCALE_NOTES and q["answer_from"] == "table"
            }
            own = scale if not change[3] else scales.pop() if len(scales) == 1 else None
            if own in SCALE_NOTES and re.search(SCALE_NOTES[own], source, re.I) and question["answer"]:
                size = (
                    f"{abs(question['answer']):,}%"
                    if change[3]
                    else f"{_currency(source)}{abs(question['answer']):,} {own}"
                )
                lead = f"{new.label} {'increased' if question['answer'] > 0 else 'decreased'} by "
                ends = f"from {_amount(old, own, source)} in {old.year} to {_amount(new, own, source)} in {new.year}"
                yield Statement("change worked from a table", f"{lead}{size}, {ends}.", len(lead))


class Cell(NamedTuple):
    label: str
    year: str
    text: str


def _cells(rows):
    """By their digits, those that are unique in the table and under a column headed by one year."""
    found, years = {}, {}
    for row in rows:
        for column, text in enumerate(row[1:], 1):
            if len(year := re.findall(r"\b20[012]\d\b", text)) == 1:
                years[column] = year[0]
            elif re.fullmatch(rf"[$€£(\s-]*{NUMBER}[)%\s]*", text):
                label = re.sub(r"\s*\(.*?\)|\s*\d+$|:$", "", row[0]).strip()
                usable = (
                    column in years and label and not re.search(r"\d", label) and _digits(text) not in found
                )
                found[_digits(text)] = Cell(label, years[column], text) if usable else None
    return found


def _digits(text):
    return re.sub(r"[^\d.]", "", text)


def _currency(source):
    """Of the table, which ends the source."""
    table = source[source.index("\n\n|") :]
    code = re.search(r"RMB|EUR|GBP", table)
    return f"{code[0]} " if code else max("$€£", key=lambda sign: (table.count(sign), source.count(sign)))


def _amount(cell, scale, source):
    number, sign = re.search(NUMBER, cell.text)[0], ("-" if re.search(r"[(-]", cell.text) else "")
    if scale == "percent" or "%" in cell.text:
        return f"{sign}{number}%"
    return f"{sign}{_currency(source)}{number} {scale}"
