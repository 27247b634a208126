"""These are the methods of `Workspace` that check, read and score texts."""

from collections.abc import Sequence
from typing import Unpack

from citedesk.market.cutoff import When
from citedesk.records.checks import Sources, TextCheck, TextOrFile
from citedesk.records.reading import StoriesRead
from citedesk.records.runs import OnShare
from citedesk.runtime.blocking import wait_for
from citedesk.runtime.context import Runtime
from citedesk.workspace.keywords import CheckKeywords, ModelRunKeywords, warns_of_unused_settings


class TextMethods:
    """`Workspace` inherits these methods."""

    _runtime: Runtime

    @warns_of_unused_settings
    def check(
        self,
        text: TextOrFile,
        source: Sources | None = None,
        *,
        ticker: str | None = None,
        as_of: When = None,
        **settings: Unpack[CheckKeywords],
    ) -> TextCheck:
        """Audit a text's figures against sources, against a stock's data and documents, or against both.

        Args:
            text: The text to check, as plain text, Markdown or HTML. A `str` is never a file's name: give a
                file as a `Path` or as its `bytes`, which can be a PDF too.
            source: What it should agree with, given in the same way; or several, in a list or by name.
            ticker: The stock whose data and documents it should agree with.
            as_of: The date of that data.
            **settings: Those of `evidence`; and `verifier`, with the model's settings and caps. With a
                verifier, the check is a journalled run.

        Example:
            print(workspace.check("Sales were $95 billion.", "Sales were $95.36 billion.").ok)
        """
        from citedesk.flows.check.flow import CheckFlow

        return CheckFlow(self._runtime, settings).blocking(text, source, ticker, as_of)

    @warns_of_unused_settings
    async def check_async(
        self,
        text: TextOrFile,
        source: Sources | None = None,
        *,
        ticker: str | None = None,
        as_of: When = None,
        **settings: Unpack[CheckKeywords],
    ) -> TextCheck:
        """Do what `check` does, without blocking the event loop."""
        from citedesk.flows.check.flow import CheckFlow

        return await CheckFlow(self._runtime, settings).execute(text, source, ticker, as_of)

    @warns_of_unused_settings
    def extract(
        self,
        tickers: Sequence[str] | None = None,
        *,
        start: When = None,
        as_of: When = None,
        on_progress: OnShare | None = None,
        **settings: Unpack[ModelRunKeywords],
    ) -> StoriesRead:
        """Read guidance and key figures out of stories. Each becomes a fact, known from its story's time.

        Args:
            tickers: Only stories about these stocks.
            start: Only stories from this date on.
            as_of: Only stories up to this date.
            on_progress: Is called with what is being done, and the share that is finished.
            **settings: The model's settings. With no model, rules do the reading.

        Example:
            print(workspace.extract(["AAPL"], start="2025-05-01").kept)
        """
        return wait_for(
            self.extract_async(tickers, start=start, as_of=as_of, on_progress=on_progress, **settings)
        )

    @warns_of_unused_settings
    async def extract_async(
        self,
        tickers: Sequence[str] | None = None,
        *,
        start: When = None,
        as_of: When = None,
        on_progress: OnShare | None = None,
        **settings: Unpack[ModelRunKeywords],
    ) -> StoriesRead:
        """Do what `extract` does, without blocking the event loop."""
        from citedesk.flows.reading import ExtractFlow

        return await ExtractFlow(self._runtime, settings).execute(tickers, start, as_of, on_progress)

    @warns_of_unused_settings
    def score_tone(
        self,
        tickers: Sequence[str] | None = None,
        *,
        start: When = None,
        as_of: When = None,
        on_progress: OnShare | None = None,
        **settings: Unpack[ModelRunKeywords],
    ) -> StoriesRead:
        """Have a model score each story's tone, once. The `tone_model` setting then puts those scores to use.

        Args:
            tickers: Only stories about these stocks.
            start: Only stories from this date on.
            as_of: Only stories up to this date.
            on_progress: Is called with what is being done, and the share that is finished.
            **settings: The model's settings.

        Example:
            print(workspace.score_tone(["AAPL"], start="2025-05-01", model=MODEL, max_calls=20).read)
        """
        return wait_for(
            self.score_tone_async(tickers, start=start, as_of=as_of, on_progress=on_progress, **settings)
        )

    @warns_of_unused_settings
    async def score_tone_async(
        self,
        tickers: Sequence[str] | None = None,
        *,
        start: When = None,
        as_of: When = None,
        on_progress: OnShare | None = None,
        **settings: Unpack[ModelRunKeywords],
    ) -> StoriesRead:
        """Do what `score_tone` does, without blocking the event loop."""
        from citedesk.flows.reading import ToneFlow

        return await ToneFlow(self._runtime, settings).execute(tickers, start, as_of, on_progress)
