"""This module says what went wrong in the app's terms: with no flag, no command and none of the server's paths."""

import re
from pathlib import Path

from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from citedesk.errors import CitedeskError
from citedesk.i18n import ENGLISH, Phrase, translate
from citedesk.present.work_wording import FLAG, with_setting_names
from citedesk.records.runs import Failure
from citedesk.text.formatting import one_line
from citedesk.text.paths import without_folders
from citedesk.web.wording.field_errors import describe_field_error
from citedesk.web.wording.stop_reasons import as_phrase, code_of

Problem = CitedeskError | Failure | ValidationError | RequestValidationError | str
LONGEST_MESSAGE = 2_000

_COMMAND = re.compile(r"`citedesk |: citedesk |\b(?:pip|uv tool) install\b")
_FOR_A_TERMINAL = re.compile(f"{FLAG.pattern}|{_COMMAND.pattern}")
_SENTENCE_END = re.compile(r"(?<=[.?])\s+(?=[A-Z`-])")
_CHECK_THE_MODEL = Phrase("Check the model under Settings.")
_ADD_PRICES = Phrase("Choose another date, or add prices under Add data.")
_CAUSES_AND_FIXES: dict[str, tuple[str, str]] = {
    "unknown_ticker": (
        Phrase("That ticker is not in this workspace on that date."),
        Phrase("Check the ticker and the date, or add it under Add data."),
    ),
    "no_data": (Phrase("There are no prices for that date."), _ADD_PRICES),
    "stale_data": (Phrase("The last price is too old for that date."), _ADD_PRICES),
    "no_statements": (Phrase("There are no statements for that date."), Phrase("Add them under Add data.")),
    "bad_date": (Phrase("That date cannot be used."), Phrase("Give a date such as 2025-05-09.")),
    "capped": (Phrase("The cap was reached."), Phrase("Resume it with a higher cap.")),
    "cap_needed": (Phrase("This work is paid for, so it needs a cap."), Phrase("Set a cap on its cost.")),
    "missing_key": (Phrase("A key is missing."), Phrase("Settings shows which one, and where to put it.")),
    "missing_extra": (Phrase("An optional part is not installed."), Phrase("Settings shows how to add it.")),
    "unknown_model": (Phrase("That model cannot be used."), _CHECK_THE_MODEL),
    "unknown_price": (
        Phrase("The model's price is unknown, so its cost cannot be capped."),
        Phrase("Cap the number of calls instead."),
    ),
    "model": (Phrase("The model gave no usable answer."), _CHECK_THE_MODEL),
    "unknown_run": (Phrase("There is no such run."), Phrase("Look for it under Runs.")),
    "not_found": (Phrase("That was not found."), ""),
    "not_in_review": (Phrase("That is not waiting for a review."), ""),
    "not_approved": (Phrase("That has not been approved."), Phrase("Approve it under Review first.")),
    "not_resumable": (Phrase("That cannot be resumed."), Phrase("Start it again under New.")),
    "no_result": (Phrase("That run has no result."), ""),
    "run_busy": (Phrase("That is still being worked on."), Phrase("Wait for it, or stop it.")),
    "bad_holdings": (Phrase("The holdings cannot be read."), Phrase("Check them, and try again.")),
    "bad_file": (Phrase("The file cannot be read."), Phrase("Check it, and try again.")),
    "bad_option": (Phrase("One of the choices cannot be used."), Phrase("Change it, and try again.")),
}
"""These stand in, by its code, for what an error does not say in the reader's language or the app's terms."""
_OTHER_CAUSE = Phrase("That did not work.")


def in_app_terms(problem: Problem, lang: str, home: Path) -> str:
    """Return a problem as a page shows it. `home` is the workspace's folder, which it never names."""
    if isinstance(problem, ValidationError | RequestValidationError):
        problem = describe_field_error(problem.errors()[0])
    if isinstance(problem, Failure):
        problem = problem.as_error()
    if isinstance(problem, str):
        problem = CitedeskError(code_of(problem), problem)
    wording = as_phrase(problem.in_app) or problem.in_app
    if isinstance(wording, Phrase) and not _FOR_A_TERMINAL.search(wording):
        text = translate(wording, lang)
    else:
        text = _reworded(problem.code, wording, lang)
    return one_line(without_folders(text, home), LONGEST_MESSAGE)


def finding_in_app_terms(text: str, home: Path) -> str:
    """Return a check's remark with each flag as the setting of that name, and with no command to type."""
    sentences = [sentence for sentence in _SENTENCE_END.split(text) if not _COMMAND.search(sentence)]
    renamed = with_setting_names(" ".join(sentences))
    return one_line(without_folders(renamed.replace("`", ""), home), LONGEST_MESSAGE)


def _reworded(code: str, english: str, lang: str) -> str:
    """Keep the sentences that hold in the app, and let the code's own cause and fix stand for the rest."""
    kind = "model" if code.startswith("model_") else code
    cause, fix = _CAUSES_AND_FIXES.get(kind, (_OTHER_CAUSE, ""))
    sentences = _SENTENCE_END.split(english)
    kept = [sentence for sentence in sentences if not _FOR_A_TERMINAL.search(sentence)]
    details = " ".join(kept)
    if lang != ENGLISH:
        translated = translate(Phrase(english), lang)
        if translated != english and kept == sentences:
            return translated
        details = Phrase("In English: {details}", details=details) if details else ""
        parts = [cause, fix, details]
    elif kept == sentences:
        parts = [english]
    else:
        parts = [details if sentences[0] in kept else f"{cause} {details}", fix]
    return " ".join(translate(part, lang) for part in parts if part)
