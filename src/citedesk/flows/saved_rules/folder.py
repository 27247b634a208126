"""This module keeps saved rules in a folder, as one JSON file each, with the name of the one in use."""

import json
import re
import unicodedata
from pathlib import Path

from citedesk.errors import CitedeskError
from citedesk.ingest.named_files import NamedFiles, is_reserved, name_key
from citedesk.journal.database import digest
from citedesk.records.saved_rules import SavedRule
from citedesk.settings.desk import AUTO, NO_RULE

FORMAT = 1
"""This is the version of a rule's file."""
_NAME = re.compile(r"[^\W_](?:[\w .-]{0,38}\w)?")
_MOST_LISTED = 10


def checked_name(text: str) -> str:
    """Return a name with its accents composed, or refuse it."""
    name = unicodedata.normalize("NFC", text)
    if not _NAME.fullmatch(name) or is_reserved(name) or name_key(name) in (AUTO, NO_RULE):
        raise CitedeskError(
            "bad_name",
            f"{text[:60]!r} cannot name a rule. Use up to 40 letters, digits, spaces and - _ . with a letter or a "
            f"digit at each end. Avoid {AUTO}, {NO_RULE} and the names that Windows reserves, such as CON.",
        )
    return name


def same_name(one: str, other: str) -> bool:
    """Say whether two names are those of one rule. Capitals do not count."""
    return name_key(one) == name_key(other)


def damaged(file: Path, cause: str) -> CitedeskError:
    """Return the error for a rule's file that cannot be used."""
    return CitedeskError(
        "bad_rule",
        f"The saved rule {file.stem!r} cannot be used: {cause}. Save it again from its backtest with "
        f'`citedesk rules save RUN "{file.stem}" --replace`, or run `citedesk rules remove "{file.stem}"`.',
    )


class RuleFolder(NamedFiles):
    """A name is looked up among the folder's files. It becomes part of a file's name only once it is checked."""

    def __init__(self, home: Path) -> None:
        super().__init__(home / "rules")
        self._choice = self.path / "in-use.txt"

    def files(self) -> list[Path]:
        """Return each rule's file, in the order of their names."""
        found = self.path.iterdir() if self.path.is_dir() else ()
        rules = [file for file in found if file.suffix == ".json" and _is_name(file.stem) and file.is_file()]
        return sorted(rules, key=lambda file: (name_key(file.stem), file))

    def find(self, name: str) -> Path | None:
        """Return the file of the rule with that name, if there is one."""
        wanted = checked_name(name)
        return next((file for file in self.files() if same_name(file.stem, wanted)), None)

    def existing(self, name: str) -> Path:
        """Return a rule's file, or say which rules there are."""
        if file := self.find(name):
            return file
        if names := [file.stem for file in self.files()]:
            more = " and more" if len(names) > _MOST_LISTED else ""
            fix = f"The workspace has: {', '.join(names[:_MOST_LISTED])}{more}."
        else:
            fix = "Save one with `citedesk backtest --fit --save-rule NAME`."
        raise CitedeskError("not_found", f"There is no saved rule named {name!r}. {fix}")

    def read(self, file: Path) -> SavedRule:
        """Return the rule in a file, unless the file is not as it was written."""
        try:
            fields = json.loads(file.read_bytes())
            version, checksum = fields["format"], fields.pop("checksum")
            is_whole = checksum == _checksum(fields)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise damaged(file, "its file is damaged") from None
        if not is_whole:
            raise damaged(file, "its file was changed after it was saved")
        if version != FORMAT:
            raise damaged(file, "a later release of citedesk wrote it")
        try:
            rule = SavedRule.model_validate(fields)
        except ValueError:
            raise damaged(file, "its file is damaged") from None
        if not same_name(rule.name, file.stem):
            raise damaged(file, "its file was renamed")
        return rule

    def write(self, rule: SavedRule) -> None:
        """Write a rule, over any of the same name. The caller holds the lock."""
        fields = {"format": FORMAT, **rule.model_dump(mode="json")}
        file = self.find(rule.name) or self.path / f"{checked_name(rule.name)}.json"
        self.replace(file, _readable(fields | {"checksum": _checksum(fields)}))

    def choice(self) -> str:
        """Return what `rules use` last chose."""
        try:
            return self._choice.read_text(encoding="utf-8-sig", errors="replace").strip() or AUTO
        except (FileNotFoundError, NotADirectoryError):
            return AUTO

    def choose(self, choice: str) -> None:
        """Record a choice. The caller holds the lock."""
        self.replace(self._choice, f"{choice}\n")


def _is_name(text: str) -> bool:
    try:
        return bool(checked_name(text))
    except CitedeskError:
        return False


def _checksum(fields: dict[str, object]) -> str:
    """The layout of the file does not count, so a tool may indent it or change its line endings."""
    return digest(json.dumps(fields, sort_keys=True))


def _readable(fields: dict[str, object]) -> str:
    """Lay the fields out one below another, but keep a list, which can have thousands of stocks, on one line."""
    lines = []
    for name, value in fields.items():
        text = json.dumps(value, ensure_ascii=False, indent=None if isinstance(value, list) else 2)
        lines.append(f'  "{name}": ' + text.replace("\n", "\n  "))
    return "{\n" + ",\n".join(lines) + "\n}\n"
