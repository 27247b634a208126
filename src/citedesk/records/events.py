"""This record holds something that happened to a company, and what its stock did."""

from datetime import date, datetime

from citedesk.records.base import Record


class CompanyEvent(Record):
    """An event is told by one or more stories or filings. Its move came with it, and need not be its effect."""

    ref: str
    """A role cites the event by this reference. `e1` is the newest event."""
    id: str
    """The id comes from the first story or filing, so it stays as more stories arrive."""
    kind: str
    """This is a word such as `results`, `guidance`, `management`, `deal`, `legal` or `regulatory`."""
    headline: str
    """The headline, lead, publisher and address are those of the story that tells it best."""
    lead: str
    publisher: str | None = None
    url: str | None = None
    known_at: datetime
    """This is when its first story or filing became known."""
    stories: int
    """This many stories told it, not counting copies."""
    documents: tuple[str, ...] = ()
    """These are the file names of the releases and reports that belong to it."""
    importance: float
    """A higher value matters more. The scale is that of a story's importance."""
    session: date | None = None
    """This is the first session to close after it was known. It is None until that session has closed.

    Results whose filing has a date and no time go to that day's session if it was busier than the next. A recap
    goes to the earlier session that it describes.
    """
    stock_return: float | None = None
    """This is the change of the close in that session, in percent. It is None if either bar is missing."""
    market_return: float | None = None
    """This is the market's change in that session, in percent."""
    excess_return: float | None = None
    """This is the stock's return less the market's, in percentage points."""

    @property
    def move_in_words(self) -> str:
        """Return the session's returns as a sentence, or "" if the stock's is not known."""
        if self.stock_return is None:
            return ""
        sentence = f"On {self.session} the stock's return was {self.stock_return:+z.1f}%"
        if self.market_return is None:
            return f"{sentence}."
        return f"{sentence}, and the market's return was {self.market_return:+z.1f}%."
