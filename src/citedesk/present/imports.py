"""This module words what an import says and asks, for a reader who has no terminal."""

import re

from citedesk.i18n import Phrase
from citedesk.records.imports import Assumption
from citedesk.records.uploads import ImportOption, ImportQuestion, Upload

_FLAG = (
    r"(?:(?<![\w-])--(?:basis|currency|date-order|decimal|dry-run|encoding|filed|form|kind|map|market|scale|start"
    r"|ticker|tz|contact)\b|`citedesk )"
)
_ASIDE_WITH_FLAG = re.compile(rf" ?\([^()]*{_FLAG}[^()]*\)|: check its accents with --dry-run| or --market$")
_DELIMITED = re.compile(r"text in (\S+), separated by (\w+)")

TABLE_NAMES = {
    "prices": Phrase("Daily prices"),
    "statements": Phrase("Statements"),
    "segments": Phrase("Results by segment"),
    "documents": Phrase("Documents"),
    "filings": Phrase("Entries in the SEC's index"),
    "news": Phrase("News stories"),
    "posts": Phrase("Posts"),
    "actions": Phrase("Dividends and splits"),
    "insiders": Phrase("Insiders' trades"),
    "macro": Phrase("Economic figures"),
    "companies": Phrase("Companies"),
    "symbols": Phrase("Changes of ticker"),
    "features": Phrase("Ready-made indicators"),
    "lexicon": Phrase("Words and their tone"),
    "tones": Phrase("Tones read from stories"),
    "figures": Phrase("Figures read from stories"),
    "outcomes": Phrase("Known returns"),
    "releases": Phrase("Earnings releases"),
    "market_news": Phrase("Market news"),
    "feeds": Phrase("News feeds"),
    "peers": Phrase("Peers"),
}
"""These name the store's tables, and the other kinds of data that a fetch asks for."""
_QUESTIONS: dict[ImportOption, Phrase] = {
    "kind": Phrase("What does this file hold?"),
    "ticker": Phrase("Which company is this file about?"),
    "filed": Phrase("When was it filed or published?"),
    "form": Phrase("What kind of document is it?"),
    "tz": Phrase("Which time zone are its times in?"),
    "basis": Phrase("Are its prices adjusted?"),
    "date_order": Phrase("Does the day or the month come first?"),
    "decimal": Phrase("Which mark comes before the decimals?"),
    "market": Phrase("Where does it trade?"),
    "currency": Phrase("Which currency is it in?"),
    "scale": Phrase("What are its amounts counted in?"),
    "encoding": Phrase("Which encoding is its text in?"),
}
_CHOICES = TABLE_NAMES | {
    "dmy": Phrase("The day: 03/04/2025 is 3 April"),
    "mdy": Phrase("The month: 03/04/2025 is March 4"),
    ".": Phrase("A point: 1,234.50"),
    ",": Phrase("A comma: 1.234,50"),
    "traded": Phrase("As traded"),
    "splits": Phrase("Adjusted for splits"),
    "adjusted": Phrase("Adjusted for splits and dividends"),
    "units": Phrase("Units"),
    "thousands": Phrase("Thousands"),
    "lakhs": Phrase("Lakhs"),
    "millions": Phrase("Millions"),
    "crores": Phrase("Crores"),
    "billions": Phrase("Billions"),
}
_FIELDS = {
    "symbol": Phrase("ticker"),
    "date": Phrase("date"),
    "published_at": Phrase("time of publication"),
    "open": Phrase("opening price"),
    "high": Phrase("highest price"),
    "low": Phrase("lowest price"),
    "close": Phrase("closing price"),
    "adj_close": Phrase("adjusted close"),
    "volume": Phrase("volume"),
    "headline": Phrase("headline"),
    "period_end": Phrase("end of the period"),
    "filed": Phrase("filing date"),
    "ticker": Phrase("ticker"),
    "period_start": Phrase("start of the period"),
    "ex_date": Phrase("ex-dividend date"),
    "dividend": Phrase("dividend"),
    "name": Phrase("name"),
    "body": Phrase("text"),
    "publisher": Phrase("publisher"),
}
_OPTION_OF_FLAG: dict[str, ImportOption] = {f"--{option.replace('_', '-')}": option for option in _QUESTIONS}
# fmt: off
_USUAL_WORDS = {
    str(phrase): phrase
    for phrase in (
        Phrase("market"), Phrase("currency"), Phrase("unit"), Phrase("price basis"), Phrase("time zone"),
        Phrase("scale"), Phrase("encoding"), Phrase("known from"), Phrase("ticker"), Phrase("period"),
        Phrase("you gave it"), Phrase("nothing says otherwise"), Phrase("the ticker names no other"),
        Phrase("the market's usual one"), Phrase("it goes with the currency"), Phrase("the companies table"),
        Phrase("the file's name"), Phrase("the filing's cover"), Phrase("EDGAR's index of filings"),
        Phrase("the file says so"), Phrase("the file names none"), Phrase("its times name none"),
        Phrase("the exchange's"), Phrase("only an adjusted close"), Phrase("that of the stock's prices"),
        Phrase("not imported"), Phrase("dropped"), Phrase("read as empty"), Phrase("value left out"),
        Phrase("a duplicate of another row"), Phrase("no ticker column"), Phrase("no date"),
        Phrase("commas"), Phrase("semicolons"), Phrase("tabs"), Phrase("bars"), Phrase("the symbol says so"),
        Phrase("a guess, as the file is not Unicode"), Phrase("the file names no scale"), Phrase("made positive"),
        Phrase("no filing date"), Phrase("assumed known 90 days after the period"), Phrase("negative liabilities"),
        Phrase("a share count that is negative or far from net income ÷ EPS"), Phrase("its heading says so"),
        Phrase("levels taken as adjusted for later splits"), Phrase("volume unit"), Phrase("twelve months"),
    )
}
"""An import's report is in English. These are its commonest words, which pages translate."""
# fmt: on


def without_flags(text: str) -> str:
    """Leave out the asides and the sentences that tell a terminal's user what to type."""
    sentences = re.split(r"(?<=[.?]) (?=[A-Z])", _ASIDE_WITH_FLAG.sub("", text))
    kept = [sentence for sentence in sentences if not re.search(_FLAG, sentence)]
    if kept:
        return " ".join(kept)
    return re.sub(_FLAG, lambda flag: flag[0].lstrip("-"), sentences[0])


def sentence(text: str) -> str:
    """Give a cause, which an import words to follow a file's name, a capital and a full stop."""
    return text[:1].upper() + text[1:].removesuffix(".") + "."


def table_name(table: str) -> str:
    """Return the name of a kind of data."""
    return TABLE_NAMES.get(table, table.replace("_", " ").capitalize())


def field_name(field: str) -> str:
    """Return what a field of a table is called in a sentence."""
    return _FIELDS.get(field, field.replace("_", " "))


def question_text(option: ImportOption, field: str | None = None) -> str:
    """Return a question about a file."""
    if option == "column":
        return Phrase("Which column holds the {field}?", field=field_name(field or ""))
    return _QUESTIONS[option]


def choice_text(option: ImportOption | None, choice: str) -> str:
    """Return an answer in words. A column's heading is the user's own text."""
    is_chosen = option in ("kind", "basis", "date_order", "decimal", "scale")
    return _CHOICES.get(choice, choice) if is_chosen else choice


def choice_texts(question: ImportQuestion) -> dict[str, str]:
    """Return each of a question's choices in words."""
    if question.option == "kind" and question.choices == ["prices"]:
        return {"prices": Phrase("Closing prices, each dated by the day of that close")}
    return {choice: choice_text(question.option, choice) for choice in question.choices}


def why_not_imported(upload: Upload) -> Phrase:
    """Say in a few words what keeps an upload from being imported."""
    if upload.problem is None:
        return Phrase("These files have not been read yet")
    if upload.problem.lists_holdings:
        return Phrase("This looks like your holdings")
    return Phrase("One thing to settle") if upload.problem.question else Phrase("This cannot be imported")


def format_name(format: str) -> str:
    """Return a file's format, as a phrase if it is delimited text."""
    found = _DELIMITED.fullmatch(format)
    if found is None:
        return format
    return Phrase("text in {encoding}, separated by {marks}", encoding=found[1], marks=report_words(found[2]))


def is_worth_showing(assumption: Assumption) -> bool:
    """Say whether an assumption could surprise. The user's own answer cannot, nor can prices in whole units."""
    is_whole_units = assumption.what == "unit" and assumption.value.startswith("whole ")
    return assumption.why != "you gave it" and not is_whole_units


def earlier_answer(upload: Upload, file: str, question: ImportQuestion) -> str | None:
    """Return what the user has already said to a question, if anything."""
    for answer in upload.answers.get(file, ()):
        if (answer.option, answer.field) == (question.option, question.field):
            return answer.value
    return None


def option_of(assumption: Assumption) -> ImportOption | None:
    """Return the option that overrules an assumption, if one does."""
    return _OPTION_OF_FLAG.get(assumption.flag)


def report_words(text: str) -> str:
    """Return a part of an import's report as a phrase, if it is one that can be translated."""
    return _USUAL_WORDS.get(text, text)
