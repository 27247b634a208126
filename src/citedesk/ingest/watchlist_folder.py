"""This module keeps named watchlists in a folder, as one text file each."""

import re
import unicodedata
from difflib import get_close_matches
from pathlib import Path

from citedesk.errors import CitedeskError
from citedesk.ingest.named_files import NamedFiles, is_reserved, name_key

FILE_SUFFIXES = (".txt", ".csv", ".tsv", ".xlsx", ".json")
_SUFFIX = ".txt"
_LONGEST_NAME = 60
_PUNCTUATION = " -_.&+'()"
_MOST_LISTED = 10


def is_name(text: str) -> bool:
    """Say whether the text can name a watchlist, and so a file, on every system."""
    name = _tidy(text)
    return (
        0 < len(name) <= _LONGEST_NAME
        and name[0].isalnum()
        and all(unicodedata.category(letter)[0] in "LMN" or letter in _PUNCTUATION for letter in name)
        and not name.lower().endswith((".", *FILE_SUFFIXES))
        and not is_reserved(name)
    )


def checked_name(text: str) -> str:
    """Return a name with single spaces and composed accents, or refuse it."""
    if not is_name(text):
        raise CitedeskError(
            "bad_name",
            f"{text[:80]!r} cannot name a watchlist. Start with a letter or a digit, and use up to {_LONGEST_NAME} "
            "letters, digits, spaces and - _ . & + ' ( ). Avoid a file's ending, such as .csv, and the names that "
            "Windows reserves, such as CON.",
        )
    return _tidy(text)


def name_of(file: Path) -> str:
    """Return the name of the watchlist that a file of the folder holds."""
    return _tidy(file.stem)


def _tidy(text: str) -> str:
    return re.sub(" +", " ", unicodedata.normalize("NFC", text)).strip(" ")


def _key(name: str) -> str:
    """Names that some file system would take for one another have one key, and so are one list everywhere."""
    return name_key(_tidy(name))


class WatchlistFolder(NamedFiles):
    """A name is looked up among the folder's files. It becomes a path only when a list is made."""

    def __init__(self, home: Path) -> None:
        super().__init__(home / "watchlists")

    def files(self) -> list[Path]:
        """Return each watchlist's file, in the order of their names."""
        found = self.path.iterdir() if self.path.is_dir() else ()
        lists = [file for file in found if file.suffix.lower() == _SUFFIX and is_name(file.stem)]
        return sorted((file for file in lists if file.is_file()), key=lambda file: (_key(file.stem), file))

    def find(self, name: str) -> Path | None:
        """Return the file of the watchlist with that name, in capitals or not, if there is one."""
        key = _key(checked_name(name))
        found = [file for file in self.files() if _key(file.stem) == key]
        if len(found) > 1:
            raise CitedeskError(
                "bad_name",
                f"The watchlists {found[0].name} and {found[1].name} have one name, since capitals do not "
                "count. Rename one in the workspace's `watchlists` folder.",
            )
        return found[0] if found else None

    def existing(self, name: str) -> Path:
        """Return a watchlist's file, or say which lists there are."""
        if file := self.find(name):
            return file
        raise CitedeskError("not_found", f"There is no watchlist named {name!r}. {self.choices(name)}")

    def choices(self, wanted: str) -> str:
        """Say which watchlists there are, or which are nearest to a name that is not among them."""
        names = {name_of(file).casefold(): name_of(file) for file in self.files()}
        if not names:
            return "Make one with `citedesk watchlist add NAME TICKER...`."
        if nearest := get_close_matches(wanted.casefold(), names, cutoff=0.7):
            return f"Did you mean {' or '.join(repr(names[name]) for name in nearest)}?"
        more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
        return f"The workspace has: {', '.join(list(names.values())[:_MOST_LISTED])}{more}."

    def new_file(self, name: str) -> Path:
        """Return the file that a new watchlist will have."""
        return self.path / f"{checked_name(name)}{_SUFFIX}"
