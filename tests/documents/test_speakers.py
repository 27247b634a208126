"""Transcripts in the layouts of the common vendors. The calls are invented."""

import pytest

from citedesk.documents.reading import read_document
from tests.support.pdfs import page_of, pdf_of

RULE = "-" * 80
DOTS = "." * 90
WELCOME = "Welcome to the call."
RESULTS = "Revenue was $510 million. One thing: we expect more."
MORE = "Margins: they held at 40%."
QUESTION = "What drove the growth?"
ANSWER = "Mostly price."
LAYOUTS = {
    "names before the words": f"""Acme third-quarter call
Operator: {WELCOME}
Ana Ruiz: {RESULTS}
{MORE}
Tom van Dijk: {QUESTION}
Ana Ruiz: {ANSWER}""",
    "names and titles before the words": f"""Acme earnings call

OPERATOR: {WELCOME}

Ana Ruiz, Chief Financial Officer: {RESULTS}

{MORE}

Tom van Dijk (Big Bank): {QUESTION}

Ana Ruiz: {ANSWER}""",
    "Motley Fool": f"""Acme (ACME) Q3 2024 Earnings Call

Prepared Remarks:

Operator

{WELCOME}

Ana Ruiz -- Chief Financial Officer

{RESULTS}

{MORE}

Questions & Answers:

Tom van Dijk -- Big Bank -- Analyst

{QUESTION}

Ana Ruiz -- Chief Financial Officer

{ANSWER}

Call participants:

Ana Ruiz -- Chief Financial Officer

Tom van Dijk -- Big Bank -- Analyst""",
    "Seeking Alpha": f"""Acme Corp (NYSE:ACME) Q3 2024 Earnings Conference Call
Company Participants
Ana Ruiz - Chief Financial Officer
Conference Call Participants
Tom van Dijk - Big Bank
Operator
{WELCOME}
Ana Ruiz
{RESULTS}
{MORE}
Question-and-Answer Session
Q - Tom van Dijk
{QUESTION}
A - Ana Ruiz
{ANSWER}""",
    "FactSet": f"""Acme Corp. (ACME) Corrected Transcript

MANAGEMENT DISCUSSION SECTION

Operator: {WELCOME}
{DOTS}
Ana Ruiz
Chief Financial Officer, Acme Corp.
{RESULTS}

{MORE}
{DOTS}
QUESTION AND ANSWER SECTION

Tom van Dijk
Analyst, Big Bank Securities LLC Q
{QUESTION}
{DOTS}
Ana Ruiz Chief Financial Officer, Acme Corp. A
{ANSWER}""",
    "LSEG": f"""Q3 2024 Acme Corp Earnings Call

Corporate Participants
{RULE}
 * Ana Ruiz
   Acme Corp - CFO

Presentation
{RULE}
Operator    [1]
{RULE}
{WELCOME}

{RULE}
Ana Ruiz,  Acme Corp - CFO    [2]
{RULE}
{RESULTS}
{MORE}

{RULE}
Tom van Dijk,  Big Bank, Research Division - Analyst    [3]
{RULE}
{QUESTION}

{RULE}
Ana Ruiz,  Acme Corp - CFO    [4]
{RULE}
\t{ANSWER}

Disclaimer
{RULE}
No warranty is given.""",
}


def speaker_of(words, document):
    (speaker,) = [passage.speaker for passage in document.passages if words in passage.text]
    return speaker


def saved_as(name, text):
    lines = [line.strip() for line in text.split("\n")]
    if name == "call.pdf":
        return pdf_of(page_of(*lines))
    if name == "call.html":
        return "".join(f"<p>{line}</p>" for line in lines).encode()
    return text.encode()


@pytest.mark.parametrize("name", ["call.txt", "call.md", "call.html", "call.pdf"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_turn_has_its_speaker(layout, name):
    document = read_document(saved_as(name, LAYOUTS[layout]), name)
    assert document.form == "transcript"
    assert speaker_of(WELCOME, document).lower() == "operator"
    assert speaker_of(RESULTS, document) == "Ana Ruiz"
    assert speaker_of(MORE, document) == "Ana Ruiz"
    assert speaker_of(QUESTION, document) == "Tom van Dijk"
    assert speaker_of(ANSWER, document) == "Ana Ruiz"
    assert document.passages[0].speaker is None


def test_a_vendors_disclaimer_is_nobodys_words():
    assert speaker_of("No warranty", read_document(LAYOUTS["LSEG"].encode(), "call.txt")) is None


def test_a_bold_name_needs_no_comma_before_the_firm():
    page = f"""<p>Edited transcript</p><p><b>Operator</b></p><p>{WELCOME}</p>
    <p><b>Ana Ruiz</b> Acme Corp - CFO</p><p>{RESULTS}</p>"""
    assert speaker_of(RESULTS, read_document(page.encode(), "a.html")) == "Ana Ruiz"


def test_a_role_can_stand_for_a_name():
    call = f"Acme call\n\nOperator: {WELCOME}\n\nHead of sales: {RESULTS}"
    assert speaker_of(RESULTS, read_document(call.encode(), "a.txt")) == "Head of sales"


def test_a_notes_labels_are_not_speakers():
    note = b"Notes from the call\n\nPrice Target: We keep $50.\n\nKey Risks: Steel is dear.\n\nThesis: Anvils last."
    document = read_document(note, "note.txt")
    assert document.form is None
    assert {passage.speaker for passage in document.passages} == {None}


def test_a_transcript_with_no_speakers_says_so():
    document = read_document(RESULTS.encode(), "a.txt", form="transcript")
    assert document.passages[0].text == RESULTS
    assert "No speakers were found" in document.remarks[0]
