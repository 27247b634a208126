"""`Workspace.watchlists` keeps named lists of tickers."""

import builtins
from collections.abc import Sequence

from citedesk.flows import watchlists
from citedesk.records.watchlists import Watchlist, WatchlistChange
from citedesk.runtime.context import Runtime


class Watchlists:
    """These are the text files in a workspace's `watchlists` folder.

    Capitals in a name do not count. No method here takes a path, so a name is safe to take from a web page.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def __repr__(self) -> str:
        return f"Watchlists({str(self._runtime.path)!r})"

    @property
    def version(self) -> str:
        """Return a text that changes whenever a watchlist does, for use as the key of a cache."""
        return watchlists.version(self._runtime)

    def list(self) -> builtins.list[Watchlist]:
        """List the watchlists, in the order of their names.

        Example:
            for watchlist in workspace.watchlists.list():
                print(watchlist.name, watchlist.tickers)
        """
        return watchlists.list_all(self._runtime)

    def get(self, name: str) -> Watchlist:
        """Return one watchlist.

        Args:
            name: The watchlist.

        Example:
            workspace.watchlists.add("Tech", ["AAPL"])
            print(workspace.watchlists.get("tech").tickers)
        """
        return watchlists.get(self._runtime, name)

    def save(self, name: str, tickers: Sequence[str]) -> WatchlistChange:
        """Make a watchlist hold just these tickers.

        Args:
            name: The watchlist, which is made if need be.
            tickers: All of its stocks.

        Example:
            workspace.watchlists.save("Tech", workspace.watchlist("watchlist.txt"))
        """
        return watchlists.save(self._runtime, name, tickers)

    def add(self, name: str, tickers: Sequence[str]) -> WatchlistChange:
        """Add tickers to a watchlist. Those that the store lacks are kept, and named in `unknown`.

        Args:
            name: The watchlist, which is made if need be.
            tickers: The stocks to add.

        Example:
            print(workspace.watchlists.add("Tech", ["AAPL", "MSFT"]).unknown)
        """
        return watchlists.add(self._runtime, name, tickers)

    def remove(self, name: str, tickers: Sequence[str]) -> WatchlistChange:
        """Take tickers off a watchlist.

        Args:
            name: The watchlist.
            tickers: The stocks to take off.

        Example:
            workspace.watchlists.add("Tech", ["AAPL", "MSFT"])
            print(workspace.watchlists.remove("Tech", ["MSFT"]).tickers)
        """
        return watchlists.remove(self._runtime, name, tickers)

    def delete(self, name: str) -> Watchlist:
        """Delete a watchlist, and return it as it was.

        Args:
            name: The watchlist.

        Example:
            workspace.watchlists.add("Old ideas", ["AAPL"])
            workspace.watchlists.delete("Old ideas")
        """
        return watchlists.delete(self._runtime, name)
