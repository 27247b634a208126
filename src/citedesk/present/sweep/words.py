"""This module says in plain words what a sweep tested, and what the grid as a whole shows."""

from citedesk.i18n import Phrase
from citedesk.present.labels import term
from citedesk.present.sweep.setting_names import AS_TYPED, Naming
from citedesk.records.sweep import Sweep, describe_point

_RARELY, _A_COIN_TOSS = 0.2, 0.5
_MOST_SKIPPED_NAMED = 12


def summary(result: Sweep) -> str:
    """Return one line that says what was tested."""
    parts: list[str] = [
        Phrase.plural(
            "{count:,} point ({strategy})",
            "{count:,} points ({strategy})",
            len(result.rows),
            strategy=term(result.subject),
        ),
        Phrase.plural("{count:,} stock", "{count:,} stocks", result.stocks),
        Phrase("{low} to {high}", low=result.start, high=result.end),
    ]
    if "cost_bp" not in result.grid:
        parts.append(Phrase("{cost:g} bp costs", cost=result.settings["cost_bp"]))
    return Phrase.joined(", ", parts)


def about_the_best(result: Sweep, naming: Naming = AS_TYPED) -> list[str]:
    """Return the best point's settings, and whatever limited the choice."""
    sentences: list[str] = [Phrase("The best point is {settings}.", settings=naming.point(result.best))]
    sentences.append(
        Phrase.plural(
            "It is judged as the best of {count:,} trial on this data, any earlier ones included.",
            "It is judged as the best of {count:,} trials on this data, any earlier ones included.",
            result.confidence.configurations,
        )
    )
    if result.assumed:
        sentences.append(
            Phrase(
                "Nobody chooses their costs or fills, so it is the best of those with {settings}, the least "
                "favourable given.",
                settings=naming.point(result.assumed),
            )
        )
    if result.held_out:
        sentences.append(
            Phrase(
                "It was chosen on the decisions before {day}. From then on it netted {net:+z.2f}% a year, with "
                "a Sharpe of {sharpe:z.2f} ± {error:.2f}.",
                day=result.holdout,
                net=result.held_out.net_pct,
                sharpe=result.held_out.sharpe_net,
                error=result.held_out.sharpe_se,
            )
        )
    return sentences


def about_overfitting(result: Sweep) -> str:
    """Return what the probability of backtest overfitting means for this grid."""
    if result.pbo is None:
        return Phrase("There is no PBO: it needs two candidates that differ, and 32 periods.")
    measured = Phrase(
        "The chance of overfitting (PBO) is {pbo:.0%}. That is how often the best point on one half of the "
        "dates does no better than the median point on the other half.",
        pbo=result.pbo,
    )
    if result.pbo >= _A_COIN_TOSS:
        meaning = Phrase("Picking by this table does no better than picking at random.")
    elif result.pbo > _RARELY:
        meaning = Phrase("Much of this table's order is luck.")
    else:
        meaning = Phrase("The leaders tend to stay ahead, which alone does not show that they make money.")
    return Phrase.joined(" ", [measured, meaning])


def about_surroundings(result: Sweep, naming: Naming = AS_TYPED) -> list[str]:
    """Return whether the best stands on a plateau or a spike, and whether it is at the grid's edge."""
    around, sentences = result.surroundings, list[str]()
    shapes = {
        "plateau": Phrase("The best stands on a plateau."),
        "slope": Phrase("The best stands on a slope."),
        "spike": Phrase("The best is a spike, which is what luck looks like."),
    }
    if around.shape:
        sentences.append(shapes[around.shape])
    if around.mean_alpha_sharpe is not None:
        sentences.append(
            Phrase.plural(
                "Its Sharpe after beta is {best:.2f}, and that of the {count} point next to it is {mean:.2f}.",
                "Its Sharpe after beta is {best:.2f}, and the {count} points next to it average {mean:.2f}.",
                len(around.neighbours),
                best=result.rows[0].alpha_sharpe,
                mean=around.mean_alpha_sharpe,
            )
        )
    if around.at_edge:
        sentences.append(
            Phrase(
                "It is at the edge of the grid for {names}, so one side of it is unseen.",
                names=naming.names(around.at_edge),
            )
        )
    return sentences


def about_the_grid(result: Sweep, naming: Naming = AS_TYPED) -> list[str]:
    """Return which points were skipped or repeat others, and which settings made no difference."""
    sentences = list[str]()
    if result.distinct < len(result.rows):
        sentences.append(
            Phrase(
                "Points with the same returns count once, so these {points:,} count as {distinct:,}.",
                points=len(result.rows),
                distinct=result.distinct,
            )
        )
    if idle := [name for name in result.grid if _changes_nothing(result, name)]:
        sentences.append(Phrase("These made no difference: {names}.", names=naming.names(idle)))
    for reason in dict.fromkeys(point.reason for point in result.skipped):
        named = [naming.point(point.settings) for point in result.skipped if point.reason == reason]
        more = ["…"] if len(named) > _MOST_SKIPPED_NAMED else []
        sentences.append(
            Phrase.plural(
                "{count:,} point was skipped ({reason}): {points}.",
                "{count:,} points were skipped ({reason}): {points}.",
                len(named),
                reason=_REASONS.get(reason, reason),
                points=Phrase.joined("; ", [*named[:_MOST_SKIPPED_NAMED], *more]),
            )
        )
    return sentences


_REASONS: dict[str, str] = {reason: reason for reason in [Phrase("exit_threshold cannot be above threshold")]}


def _changes_nothing(result: Sweep, name: str) -> bool:
    """Say whether the points that differ in this setting alone always have the same returns."""
    groups = dict[str, list[int]]()
    for row in result.rows:
        others = describe_point({key: value for key, value in row.settings.items() if key != name})
        groups.setdefault(others, []).append(row.same_as or row.point)
    compared = [group for group in groups.values() if len(group) > 1]
    return bool(compared) and all(len(set(group)) == 1 for group in compared)
