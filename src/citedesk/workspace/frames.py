"""This is the method of `Workspace` that gives its data as frames."""

from typing import Unpack

from citedesk.frames.view import Frames, frames_on
from citedesk.market.cutoff import When
from citedesk.runtime.context import Runtime
from citedesk.runtime.settings import override
from citedesk.settings.keywords import SignalKeywords
from citedesk.workspace.keywords import warns_of_unused_settings


class FrameMethods:
    """`Workspace` inherits this method."""

    _runtime: Runtime

    @warns_of_unused_settings
    def frames(self, as_of: When = None, **settings: Unpack[SignalKeywords]) -> Frames:
        """Return the prices, returns, statements, stories, posts, scores and factors that were known by a date.

        Args:
            as_of: Nothing that became known after this is in any frame.
            **settings: The signals' settings.

        Example:
            frames = workspace.frames("2025-05-09")
            print(frames.factors("AAPL", names=["pe_ratio", "momentum_12_1"], last=4).to_pandas())
        """
        return frames_on(self._runtime.present(), as_of, override(self._runtime.settings, settings))
