"""These errors carry what a file leaves open, so that a form can ask it where a terminal names a flag."""

from collections.abc import Sequence
from pathlib import Path

from citedesk.errors import CitedeskError
from citedesk.records.uploads import ImportOption, ImportQuestion


class Unclear(CitedeskError):
    """A file cannot be read until the user answers the `question`."""

    cause: str
    """This is the message without its fix."""
    question: ImportQuestion


class FilesRefused(CitedeskError):
    """An import changed nothing, because of these files."""

    errors: Sequence[tuple[Path, CitedeskError]]


def unclear(
    code: str,
    cause: str,
    fix: str,
    option: ImportOption,
    *,
    field: str | None = None,
    choices: Sequence[str] = (),
) -> Unclear:
    """Return the error for a file that one option would settle. `fix` says how to give it in a terminal."""
    error = Unclear(code, f"{cause}. {fix}".rstrip())
    error.cause, error.question = cause, ImportQuestion(option=option, field=field, choices=list(choices))
    return error


def files_refused(errors: Sequence[tuple[Path, CitedeskError]]) -> FilesRefused:
    """Return one error that names every file with a problem."""
    causes = "\n".join(f"{file}: {error.message}" for file, error in errors)
    refusal = FilesRefused(errors[0][1].code, f"{causes} Nothing was imported.")
    refusal.errors = errors
    return refusal
