"""These commands keep the rules that backtests have fitted."""

from typing import TYPE_CHECKING, Annotated

import typer

from citedesk.cli.flags import JsonFlag, help_if_no_command, open_workspace
from citedesk.cli.output import console, print_json, say, table
from citedesk.cli.watchlists import count_of, some_of
from citedesk.settings.desk import AUTO, NO_RULE

if TYPE_CHECKING:
    from citedesk.records.saved_rules import SavedRule, SavedRules

app = typer.Typer(
    help="Manage saved rules, whose views appear beside the desk's.",
    callback=help_if_no_command,
    invoke_without_command=True,
    rich_markup_mode=None,
)
_Name = Annotated[str, typer.Argument(metavar="NAME", help="The rule. Its name is not case-sensitive.")]


@app.command()
def save(
    context: typer.Context,
    run: Annotated[str, typer.Argument(metavar="RUN", help="A backtest's id, the start of it, or `last`.")],
    name: _Name,
    replace: Annotated[bool, typer.Option("--replace", help="Write over a rule of that name.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Save the weights that a backtest ended with, fitted or set by hand."""
    rules = open_workspace(context).rules
    saved = rules.save(run, name, replace=replace)
    if as_json:
        print_json(saved.to_json())
    else:
        say(describe_saving(saved, rules.list()))


@app.command("list")
def list_rules(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List the saved rules, and say which is in use."""
    from citedesk.present.saved_rule import moment_in_words

    found = open_workspace(context).rules.list()
    if as_json:
        print_json(found.to_json())
        return
    rows = [
        (
            saved.name,
            moment_in_words(saved.rule.trained_until),
            saved.rule.every,
            f"{len(saved.stocks):,}",
            f"{saved.backtest.sharpe_net:z.2f}",
            "likely leak" if saved.backtest.likely_leak else saved.backtest.finding.replace("_", " "),
        )
        for saved in found.rules
    ]
    if rows:
        console().print(table("name|trained until|decides|>stocks|>net Sharpe|verdict", rows))
    for one in found.unreadable:
        say(f"Warning: {one.problem}", stderr=True)
    say(_describe_choice(found))


@app.command()
def show(context: typer.Context, name: _Name, as_json: JsonFlag = False) -> None:
    """Show a rule's weights, what it was trained on, and how it did."""
    from citedesk.present.saved_rule import moment_in_words

    saved = open_workspace(context).rules.show(name)
    if as_json:
        print_json(saved.to_json())
        return
    test, out = saved.backtest, console()
    below = saved.rule.sell_below_bp
    sells = "is long only" if below is None else f"sells below {below:.3g} bp"
    settings = [
        f"{setting} = {some_of(value) if isinstance(value, list) else value}"
        for setting, value in saved.scoring.items()
        if value is not None
    ]
    rows = [
        ("trained until", moment_in_words(saved.rule.trained_until)),
        ("weights", "set by hand" if saved.rule.by_hand else "learnt walk-forward"),
        ("decides", saved.rule.every),
        ("trades", f"buys above {saved.rule.buy_above_bp:g} bp expected, and {sells}"),
        ("universe", f"{count_of(saved.stocks)}: {some_of(saved.stocks)}"),
        ("scored with", "; ".join(settings)),
        ("backtest", f"{test.run_id}, {test.start} to {test.end}"),
        (
            "result",
            f"{test.net_pct:+z.2f}% a year after costs, with a Sharpe ratio of {test.sharpe_net:z.2f}",
        ),
        ("verdict", test.verdict),
    ]
    out.print(saved.name, style="bold")
    out.print(table("|", rows), "")
    gains = saved.rule.gains_bp.items()
    weights = ((key, f"{saved.rule.weights.get(key, 0):+z.2f}", f"{gain:+z.1f}") for key, gain in gains)
    out.print(table("signal|>weight|>bp expected of a score of 1", weights))


@app.command()
def use(
    context: typer.Context,
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME", help="A rule, none, or auto for the last one trained before each date."
        ),
    ],
    as_json: JsonFlag = False,
) -> None:
    """Choose the rule that is shown beside the desk, or none."""
    found = open_workspace(context).rules.use(name)
    if as_json:
        print_json(found.to_json())
    else:
        say(_describe_choice(found))


@app.command()
def remove(context: typer.Context, name: _Name, as_json: JsonFlag = False) -> None:
    """Delete a saved rule. Runs that used it keep its view."""
    left = open_workspace(context).rules.remove(name)
    if as_json:
        print_json(left.to_json())
    else:
        say(f"Removed {name}. {_describe_choice(left)}")


def describe_saving(saved: "SavedRule", found: "SavedRules") -> str:
    """Say that a rule was saved, what its backtest found, and when it will be seen."""
    from citedesk.present.saved_rule import finding_in_words, moment_in_words

    when = f"after {moment_in_words(saved.rule.trained_until)}, when its training ended"
    if found.in_use == AUTO and any(one.rule.trained_until > saved.rule.trained_until for one in found.rules):
        step = f"It stands beside the desk for dates {when}, until a rule that was trained later takes over."
    elif found.in_use.casefold() in (AUTO, saved.name.casefold()):
        step = f"It stands beside the desk in `analyze`, proposals and digests for dates {when}."
    else:
        step = f'{_describe_choice(found)} To see this one on dates {when}: citedesk rules use "{saved.name}"'
    return f"Saved the rule {saved.name}. {finding_in_words(saved.backtest)}\n{step}"


def _describe_choice(found: "SavedRules") -> str:
    if found.in_use == NO_RULE:
        return "Saved rules are switched off."
    if found.in_use == AUTO and not found.rules and not found.unreadable:
        return "There are no saved rules. Make one with `citedesk backtest --fit --save-rule NAME`."
    if found.in_use == AUTO:
        return "On each date, the rule whose training ended last before it is in use."
    if all(saved.name.casefold() != found.in_use.casefold() for saved in found.rules):
        return (
            f"The rule {found.in_use} is chosen, but is missing or cannot be used. Choose another, or auto."
        )
    return f"The rule {found.in_use} is in use."
