"""This module remembers the date spans that each source has answered in full.

The stored rows cannot tell, because a quiet month and a lost page look alike.
"""

import json
from collections.abc import Collection, Mapping
from datetime import date
from pathlib import Path

Span = tuple[date, date]


class FetchedSpans:
    """This is the record of fetched spans, kept in one file.

    If the file is lost, sources are only asked again.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / "fetched.json"

    def read(self) -> dict[str, list[Span]]:
        """Return the spans under each key, which names a source, a kind of data and a ticker."""
        try:
            kept = json.loads(self._path.read_bytes())
            return {
                k: [(date.fromisoformat(a), date.fromisoformat(b)) for a, b in v] for k, v in kept.items()
            }
        except (OSError, ValueError, TypeError, AttributeError):
            return {}

    def add(self, answered: Mapping[str, Span]) -> None:
        """Record more spans, and join those that overlap."""
        kept = self.read()
        for key, span in answered.items():
            joined: list[Span] = []
            for first, last in sorted([*kept.get(key, []), span]):
                if joined and first <= joined[-1][1]:
                    joined[-1] = joined[-1][0], max(joined[-1][1], last)
                else:
                    joined.append((first, last))
            kept[key] = joined
        self._write(kept)

    def forget(self, tickers: Collection[str]) -> None:
        """Forget what was fetched for these tickers, so that the sources are asked again."""
        self._write(
            {key: spans for key, spans in self.read().items() if key.rpartition(" ")[2] not in tickers}
        )

    def _write(self, kept: Mapping[str, list[Span]]) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.write_text(json.dumps(kept, default=str), encoding="utf-8")
