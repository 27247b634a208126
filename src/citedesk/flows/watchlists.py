"""These functions read and change the workspace's named watchlists."""

import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.ingest import watchlist_text
from citedesk.ingest.watchlist_folder import WatchlistFolder, checked_name, is_name, name_of
from citedesk.market.symbols import normalize
from citedesk.records.watchlists import ALL_WATCHLISTS, Watchlist, WatchlistChange, WatchlistName
from citedesk.runtime.context import Runtime
from citedesk.text.decoding import decode

NameOrPath = str | os.PathLike[str]


def resolve(runtime: Runtime, name_or_path: NameOrPath) -> tuple[str, list[str]]:
    """Return the name and the tickers of the file at that path, or else of the watchlist with that name.

    A file's name keeps its ending. What a model or a web page asks for goes to `named`, which reads no other file.
    """
    text, folder = os.fspath(name_or_path), WatchlistFolder(runtime.path)
    if text == ALL_WATCHLISTS:
        return text, _tickers_of_all(folder)
    if isinstance(name_or_path, WatchlistName):
        return named(runtime, text)
    path = Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises for an unknown user)
    if is_file(name_or_path):
        from citedesk.ingest.watchlist import read_watchlist

        return path.name, read_watchlist(path)
    if not is_name(text):
        raise CitedeskError("not_found", f"There is no watchlist at {path}. Check the path.")
    if folder.find(text) is None:
        raise CitedeskError(
            "not_found", f"There is no watchlist named {text!r}, and no such file. {folder.choices(text)}"
        )
    return named(runtime, text)


def is_file(name_or_path: NameOrPath) -> bool:
    """Say whether `resolve` reads this as a file's path."""
    if isinstance(name_or_path, WatchlistName) or name_or_path == ALL_WATCHLISTS:
        return False
    return os.path.isfile(os.path.expanduser(name_or_path))  # noqa: PTH111, PTH113 (Path raises for odd names)


def named(runtime: Runtime, name: str) -> tuple[str, list[str]]:
    """Return a watchlist's own spelling of its name, and its tickers. An empty one is refused."""
    try:
        file = WatchlistFolder(runtime.path).existing(name)
    except CitedeskError as error:
        if error.code == "not_found":
            error.in_app = Phrase("There is no watchlist named {name}. It may have been deleted.", name=name)
        raise
    if tickers := _tickers_in(file):
        return name_of(file), tickers
    raise CitedeskError(
        "empty_watchlist",
        f"The watchlist {name_of(file)!r} is empty. Fill it with `citedesk watchlist add NAME TICKER...`.",
        in_app=Phrase("That watchlist is empty. Add some stocks to it first."),
    )


def list_all(runtime: Runtime) -> list[Watchlist]:
    """Return every watchlist. One that cannot be read says why, and does not hide the others."""
    lists = []
    for file in WatchlistFolder(runtime.path).files():
        try:
            lists.append(_described(runtime, file, _tickers_in(file)))
        except (CitedeskError, OSError) as error:
            lists.append(Watchlist(name=name_of(file), file=str(file), tickers=[], problem=str(error)))
    return lists


def version(runtime: Runtime) -> str:
    """Return a text that changes whenever a watchlist does."""
    return version_of(WatchlistFolder(runtime.path).files())


def version_of(files: Sequence[Path]) -> str:
    """Return a digest of the names and the contents of some small files."""
    summed = hashlib.sha256()
    for file in files:
        summed.update(os.fsencode(file.name))
        with suppress(OSError):  # whoever reads the file says what is wrong with it
            summed.update(file.read_bytes())
    return summed.hexdigest()


def get(runtime: Runtime, name: str) -> Watchlist:
    """Return one watchlist."""
    file = WatchlistFolder(runtime.path).existing(name)
    return _described(runtime, file, _tickers_in(file))


def add(runtime: Runtime, name: str, tickers: Sequence[str]) -> WatchlistChange:
    """Add tickers to a watchlist, which is made if need be."""
    wanted = _symbols(tickers)
    return _change(runtime, name, lambda before: list(dict.fromkeys([*before, *wanted])), wanted)


def remove(runtime: Runtime, name: str, tickers: Sequence[str]) -> WatchlistChange:
    """Take tickers off a watchlist."""
    unwanted = _symbols(tickers)
    WatchlistFolder(runtime.path).existing(name)
    return _change(runtime, name, lambda before: [one for one in before if one not in unwanted], unwanted)


def save(runtime: Runtime, name: str, tickers: Sequence[str]) -> WatchlistChange:
    """Make a watchlist hold just these tickers. Those that it had already keep their places and comments."""
    wanted = _symbols(tickers)
    return _change(runtime, name, lambda _: wanted, [])


def delete(runtime: Runtime, name: str) -> Watchlist:
    """Delete a watchlist, even one that cannot be read, and return it as it was."""
    folder = WatchlistFolder(runtime.path)
    folder.existing(name)
    with folder.changing():
        file = folder.existing(name)
        was = next(one for one in list_all(runtime) if one.file == str(file))
        file.unlink()
    return was


def _change(
    runtime: Runtime, name: str, edit: Callable[[list[str]], list[str]], asked: Sequence[str]
) -> WatchlistChange:
    folder, name = WatchlistFolder(runtime.path), checked_name(name)
    with folder.changing():
        found = folder.find(name)
        file = found or folder.new_file(name)
        before = _tickers_in(found) if found else []
        text = _text_of(found) if found else watchlist_text.HEADER
        had, has = dict.fromkeys(before), dict.fromkeys(edit(before))
        added = [ticker for ticker in has if ticker not in had]
        removed = [ticker for ticker in had if ticker not in has]
        if added or removed or not found:
            text = watchlist_text.with_tickers(watchlist_text.without_tickers(text, set(removed)), added)
            if watchlist_text.is_table(text) or set(map(normalize, watchlist_text.names_in(text))) != set(
                has
            ):
                raise CitedeskError(
                    "bad_file",
                    f"An edit would spoil the layout of {file}. Put one ticker on each line.",
                )
            folder.replace(file, text)
    after = _described(runtime, file, [ticker for ticker in had if ticker in has] + added)
    changed = {*added, *removed}
    unchanged = [ticker for ticker in asked if ticker not in changed]
    return WatchlistChange(
        **dict(after), created=not found, added=added, removed=removed, unchanged=unchanged
    )


def _tickers_of_all(folder: WatchlistFolder) -> list[str]:
    if tickers := [ticker for file in folder.files() for ticker in _tickers_in(file)]:
        return list(dict.fromkeys(tickers))
    raise CitedeskError("empty_watchlist", Phrase("No watchlist has a stock on it. Add some first."))


def _symbols(tickers: Sequence[str]) -> list[str]:
    """Return the tickers' stored spellings. One text can hold several, with commas between them."""
    texts = [tickers] if isinstance(tickers, str) else tickers
    return watchlist_text.symbols_of([name for text in texts for name in text.split(",") if name.strip()])


def _text_of(file: Path) -> str:
    return decode(file.read_bytes(), name=file)


def _tickers_in(file: Path) -> list[str]:
    text = _text_of(file)
    if watchlist_text.is_table(text):
        from citedesk.ingest.watchlist import read_watchlist

        return read_watchlist(file)
    try:
        return watchlist_text.symbols_of(watchlist_text.names_in(text))
    except CitedeskError as error:
        raise CitedeskError("bad_file", f"{file}: {error} Put a # before a comment.") from None


def _described(runtime: Runtime, file: Path, tickers: list[str]) -> Watchlist:
    market = runtime.present()
    unknown = [ticker for ticker in tickers if not market.find(ticker)]
    return Watchlist(name=name_of(file), file=str(file), tickers=tickers, unknown=unknown)
