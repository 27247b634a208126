"""This module holds a console on which other people's text stays text."""

from collections.abc import Iterable

from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment

from citedesk.text.formatting import without_controls

_WIDTH_IN_A_PIPE = 160


class InertConsole(Console):
    """Brackets are not markup here, and escape or bidi characters in any text are left out."""

    def __init__(self, *, stderr: bool) -> None:
        super().__init__(stderr=stderr, markup=False, emoji=False, highlight=False)
        if not self.is_terminal:
            self.width = max(self.width, _WIDTH_IN_A_PIPE)

    def render(self, renderable: RenderableType, options: ConsoleOptions | None = None) -> Iterable[Segment]:
        """Everything that is printed passes through here. Rich's own control codes are marked, and stay."""
        for segment in super().render(renderable, options):
            yield segment if segment.control else Segment(without_controls(segment.text), segment.style)
