"""This module finds the weights nearest to those wanted that break no limit.

A book that starts over a limit is held to where it starts, so it can only move towards that limit. Every
limit is convex and the book as it stands meets them all, so some part of any trade is always allowed.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from citedesk.market.prices import Floats, Mask
from citedesk.risk.exposures import Exposures
from citedesk.settings.portfolio import Limits
from citedesk.signals.rule import Sides

Weights = NDArray[np.floating]
DUST = 1e-12
_HALVINGS, _ROUNDINGS = 40, 30


@dataclass(frozen=True, eq=False)
class SizedWeights:
    """These are the weights that the limits allow, and the limits that changed them."""

    weights: Floats
    cuts: dict[str, Mask]
    """For each limit, this marks the stocks whose weight it changed."""


def book(sides: Sides, long_only: bool, dtype: type[np.floating] = np.float64) -> Weights:
    """Spread each date's capital equally: half across buys and half across sells, or all of it across buys."""

    def spread(chosen: Mask, capital: float) -> Weights:
        each = capital / np.maximum(np.count_nonzero(chosen, axis=1), 1)
        return np.asarray(chosen * each.astype(dtype)[:, None])

    return spread(sides > 0, 1.0) if long_only else spread(sides > 0, 0.5) - spread(sides < 0, 0.5)


def measures(weights: Floats, held: Floats, stocks: Exposures) -> dict[str, float]:
    """Return the figures that the limits on the whole book apply to."""
    return {
        "max_position": float(np.abs(weights).max(initial=0)),
        "max_sector": float(_by_sector(weights, stocks)[1:].max(initial=0)),
        "max_gross": float(np.abs(weights).sum()),
        "max_net": float(weights.sum()),
        "max_turnover": float(np.abs(weights - held).sum()),
        "max_volatility": float(np.linalg.norm(stocks.moves @ weights)),
    }


def within_limits(
    wanted: Floats, held: Floats, stocks: Exposures, limits: Limits, share: Floats | None = None
) -> SizedWeights:
    """Return the allowed weights nearest to those wanted.

    With `share`, the weight of one share of each stock, it trades whole shares.
    """
    sizing = _Sizing(wanted, held, stocks, limits)
    sizing.shape_the_target()
    sizing.limit_the_trades()
    sizing.hold_back()
    if share is not None:
        sizing.round_to(share)
    return SizedWeights(sizing.weights, sizing.cuts)


class _Sizing:
    """This holds the weights while each step of the sizing cuts them back."""

    def __init__(self, wanted: Floats, held: Floats, stocks: Exposures, limits: Limits) -> None:
        self.weights, self.cuts = wanted, dict[str, Mask]()
        self._held, self._stocks, self._limits = held, stocks, limits
        self._free = ~(stocks.stale | stocks.restricted)
        volume = stocks.daily_value
        self._largest_trade = np.where(
            np.isinf(volume), np.inf, np.nan_to_num(volume) * limits.max_volume_share
        )
        # Each limit, or where the book starts if that is beyond it.
        self._sector_room = np.maximum(_by_sector(held, stocks), limits.max_sector)
        self._sector_room[0] = np.inf
        start = measures(held, held, stocks)
        self._gross_room = max(limits.max_gross, start["max_gross"])
        self._net_room = {side: max(limits.max_net, side * start["max_net"]) for side in (1, -1)}
        self._volatility_room = max(limits.max_volatility, start["max_volatility"])

    def shape_the_target(self) -> None:
        """Move the weights to where the book would go if trading were free."""
        held, stocks, limits, free = self._held, self._stocks, self._limits, self._free
        self._set("restricted", np.where(stocks.restricted, held, self.weights))
        self._set("stale", np.where(stocks.stale, held, self.weights))
        if limits.long_only:
            self._set("long_only", np.where(free, np.maximum(self.weights, 0), held))
        self._set(
            "max_position", np.where(free, self.weights.clip(-limits.max_position, limits.max_position), held)
        )

        # New money gives way before positions that nobody asked to change.
        self._fit_the_book(lambda: np.where(free, self._kept(), held))
        self._fit_the_book(lambda: np.where(free, 0, held))

    def _fit_the_book(self, floor: Callable[[], Floats]) -> None:
        """Meet each limit on the whole book in turn, going no further back than what `floor` then returns."""
        limits = self._limits
        sector_limits = np.append(np.inf, np.full(len(self._sector_room) - 1, limits.max_sector))
        self._fit_sectors(floor(), sector_limits)
        self._fit("max_gross", floor(), lambda w: np.abs(w).sum() <= limits.max_gross)
        for side in (1, -1):
            self._fit_net(side, floor(), limits.max_net)
        self._fit("max_volatility", floor(), lambda w: self._volatility(w) <= limits.max_volatility)

    def limit_the_trades(self) -> None:
        """Cut the trades down to the limits on volume and turnover."""
        held, most = self._held, self._largest_trade
        self._set("max_volume_share", self.weights.clip(held - most, held + most))
        self._fit("max_turnover", held, lambda w: np.abs(w - held).sum() <= self._limits.max_turnover)

    def hold_back(self) -> None:
        """Cut purchases further, since a sale that was cut short leaves less room for what it was to pay for."""
        held = self._held
        if not self._broken(self.weights):
            return
        self._fit_sectors(self._kept(), self._sector_room)
        self._fit("max_gross", self._kept(), lambda w: np.abs(w).sum() <= self._gross_room)
        for side, room in self._net_room.items():
            self._fit_net(side, held, room)
        if cause := self._broken(self.weights):
            self._fit(cause, held, lambda w: not self._broken(w, slack=DUST / 10))

    def round_to(self, share: Floats) -> None:
        """Round to whole shares: up for a sale if that breaks nothing, so that it ends within its limit, else
        down.
        """
        held = self._held
        for attempt in range(_ROUNDINGS):
            trade = self.weights - held
            shares = np.abs(trade) / share
            up = np.minimum(np.ceil(shares - 1e-9) * share, np.abs(held))
            sale = (
                (np.abs(self.weights) < np.abs(held))
                & (self.weights * held >= 0)
                & (up <= self._largest_trade)
                & ((up < np.abs(held) - DUST) | (self.weights == 0))  # rounding alone closes no position
            )
            whole = np.where(
                sale & ((attempt == 0) | (self.weights == 0)), up, np.floor(shares + 1e-9) * share
            )
            rounded = held + np.sign(trade) * whole
            if not self._broken(rounded):
                self.weights = rounded
                return
            if attempt:
                self.weights = rounded
                self.hold_back()
        self._set(self._broken(rounded) or "", held)

    def _broken(self, weights: Floats, slack: float = DUST) -> str | None:
        """Return the name of the first limit on the whole book that these weights break."""
        net = weights.sum()
        excess = {
            "max_sector": (_by_sector(weights, self._stocks) - self._sector_room).max(),
            "max_gross": np.abs(weights).sum() - self._gross_room,
            "max_net": max(side * net - room for side, room in self._net_room.items()),
            "max_turnover": np.abs(weights - self._held).sum() - self._limits.max_turnover,
            "max_volatility": self._volatility(weights) - self._volatility_room,
        }
        return next((name for name, amount in excess.items() if amount > slack), None)

    def _fit(self, limit: str, floor: Floats, allowed: Callable[[Floats], bool | np.bool_]) -> None:
        """Go back towards `floor`, every stock in proportion, as far as it takes."""
        if allowed(self.weights):
            return
        low, high, step = 0.0, 1.0, self.weights - floor
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            low, high = (middle, high) if allowed(floor + middle * step) else (low, middle)
        self._set(limit, floor + low * step)

    def _fit_sectors(self, floor: Floats, room: Floats) -> None:
        least, now = _by_sector(floor, self._stocks), _by_sector(self.weights, self._stocks)
        part = np.where(now > room, (room - least) / np.maximum(now - least, DUST), 1).clip(0, 1)
        self._set("max_sector", floor + part[self._stocks.sector] * (self.weights - floor))

    def _fit_net(self, side: int, floor: Floats, room: float) -> None:
        adding = side * (self.weights - floor) > 0
        self._fit("max_net", np.where(adding, floor, self.weights), lambda w: side * w.sum() <= room)

    def _kept(self) -> Floats:
        """Return the book after its sales, and before its purchases."""
        held = self._held
        return np.where(
            self.weights * held > 0, np.sign(held) * np.minimum(np.abs(self.weights), np.abs(held)), 0
        )

    def _volatility(self, weights: Floats) -> float:
        return float(np.linalg.norm(self._stocks.moves @ weights))

    def _set(self, limit: str, weights: Floats) -> None:
        changed = np.abs(weights - self.weights) > 1e-9
        if changed.any():
            self.cuts[limit] = changed | self.cuts.get(limit, False)
        self.weights = weights


def _by_sector(weights: Floats, stocks: Exposures) -> Floats:
    return np.asarray(np.bincount(stocks.sector, np.abs(weights), minlength=1), dtype=np.float64)
