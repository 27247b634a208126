"""This module holds a streamed answer back until its sentences have passed the check."""

from collections.abc import Callable

from citedesk.text.language import sentences


class SentenceValve:
    """The valve lets a streamed answer out a sentence at a time, and shuts at the first that fails the check.

    `passed` is given the draft's whole sentences so far. It returns them as a reader may see them, or None.
    `withdraw` takes back what was shown. Without it, the next answer begins on a new line.
    """

    def __init__(
        self,
        show: Callable[[str], None],
        passed: Callable[[str], str | None],
        withdraw: Callable[[], None] | None = None,
    ) -> None:
        self._show, self._passed = show, passed
        self._withdraw = withdraw or (lambda: show("\n"))
        self._draft = self._shown = ""
        self._tried = 0

    def restart(self) -> None:
        """Begin a new answer, and withdraw the last one if any of it was shown."""
        if self._shown:
            self._withdraw()
        self._draft = self._shown = ""
        self._tried = 0

    def feed(self, piece: str) -> None:
        """Take the next piece, and show the sentences that are now complete if they pass."""
        self._draft += piece
        end = max((start for start, _ in sentences(self._draft)), default=0)
        if end > self._tried:
            self._tried = end
            text = self._passed(self._draft[:end])
            if text is not None and text.startswith(self._shown):
                self.finish(text)

    def finish(self, answer: str) -> None:
        """Show whatever has not yet been shown of an answer that has passed."""
        if not answer.startswith(self._shown):
            self.restart()
        self._show(answer[len(self._shown) :])
        self._shown = answer
