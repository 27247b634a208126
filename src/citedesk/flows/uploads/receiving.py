"""This module writes uploaded files into a folder. A name is only ever text: it cannot choose where a file goes."""

import lzma
import re
import shutil
import zipfile
import zlib
from itertools import chain, count
from pathlib import Path
from typing import IO

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.ingest.formats.limits import MOST_INFLATION
from citedesk.ingest.named_files import is_reserved, name_key
from citedesk.text.formatting import one_line

MOST_FILES = 5_000
_MOST_UNPACKED, _ALWAYS_UNPACKED = 4 << 30, 64 << 20
_LONGEST_NAME, _DEEPEST = 120, 4
_UNSAFE = re.compile(r'[<>:"|?*]')
_NO_DATA = re.compile(r"(?i)(?:readme|licen[sc]e|thumbs\.db|desktop\.ini)(?:\.[\w.-]+)?")
_DAMAGED = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OSError)


class Receiver:
    """A receiver fills one upload's folder, and remembers where each name's file is."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.places: dict[str, str] = {}
        """This gives each file's place within the folder, by the name that the user knows it by."""
        self.left_out: list[str] = []
        self._taken: set[str] = set()
        self._unpacked = 0

    def add(self, name: str, content: IO[bytes]) -> None:
        """Keep a file, or else each file of a zip archive."""
        name = _as_text(name)
        if name.lower().endswith(".zip"):
            self._unpack(name, content)
        else:
            self._write(name, _parts(name)[-1:], content)

    def _unpack(self, name: str, content: IO[bytes]) -> None:
        try:
            with zipfile.ZipFile(content) as archive:
                members = [member for member in archive.infolist() if not member.is_dir()]
                self._check_size(name, members)
                for member in members:
                    self._unpack_member(archive, member)
        except _DAMAGED as error:
            message = Phrase(
                "{name} cannot be unpacked: it is damaged, or has a password. Upload the files in it instead.",
                name=name,
            )
            raise CitedeskError("bad_file", message) from error

    def _check_size(self, name: str, members: list[zipfile.ZipInfo]) -> None:
        """A member never gives more bytes than it declares, so its declared size can be trusted."""
        size = sum(member.file_size for member in members)
        packed = sum(member.compress_size for member in members)
        self._unpacked += size
        if self._unpacked > _MOST_UNPACKED or size > max(MOST_INFLATION * packed, _ALWAYS_UNPACKED):
            message = Phrase("{name} unpacks to too much. Upload fewer of its files at a time.", name=name)
            raise CitedeskError("too_large", message)

    def _unpack_member(self, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
        """Folders are kept, since an index describes the files beside it. A link becomes a plain file."""
        name = _as_text(member.filename)
        parts = _parts(name)
        if any(part.startswith((".", "~$", "__MACOSX")) for part in parts):
            return
        with archive.open(member) as content:
            self._write(name, parts[-_DEEPEST:], content)

    def _write(self, name: str, parts: list[str], content: IO[bytes]) -> None:
        if _NO_DATA.fullmatch(parts[-1]):
            self.left_out.append(name)
            return
        if len(self.places) == MOST_FILES:
            message = Phrase("An upload can hold {count:,} files. Send fewer at a time.", count=MOST_FILES)
            raise CitedeskError("too_large", message)
        place = "/".join(map(_safe, parts))
        if name in self.places or not self._is_free(place):
            # It keeps its name in a folder of its own. No other folder's name starts with a dot.
            place = f".{len(self.places)}/{place}"
            numbered = (f"{name} ({number})" for number in count(2))
            name = next(one for one in chain([name], numbered) if one not in self.places)
        file = self._folder / place
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("xb") as kept:
            shutil.copyfileobj(content, kept)
        self.places[name] = place
        self._taken.add(name_key(place))

    def _is_free(self, place: str) -> bool:
        """Say whether no file has the place, nor that of a folder above it, in any spelling."""
        above = (folder.as_posix() for folder in Path(place).parents)
        taken = any(name_key(one) in self._taken for one in (place, *above))
        return not taken and not (self._folder / place).exists()


def _as_text(name: str) -> str:
    return one_line(name.encode(errors="replace").decode())[-_DEEPEST * _LONGEST_NAME :].strip() or "file"


def _parts(name: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", name) if part.strip(". ")] or ["file"]


def _safe(part: str) -> str:
    """Return a name that any file system takes. Its start may give a ticker, and its end gives the format."""
    encoded = _UNSAFE.sub("_", part).strip(". ").encode()
    if len(encoded) > _LONGEST_NAME:
        encoded = encoded[: _LONGEST_NAME - 20] + encoded[-20:]
    name = encoded.decode(errors="ignore") or "file"
    return f"_{name}" if is_reserved(name) else name
