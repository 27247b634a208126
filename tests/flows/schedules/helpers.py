from datetime import UTC, datetime, timedelta

from citedesk import Workspace

WEEKLY = ("weekly", "Fridays after the close")
FIRST_RUN = datetime(2024, 6, 14, 20, 35, tzinfo=UTC)
PRICE = 'prices."compat:mock" = { input = 1.0, output = 10.0 }'


def friday(number):
    return FIRST_RUN + timedelta(weeks=number)


def add(tickers=("ACME", "BOLT"), **options):
    return Workspace().schedules.add(*WEEKLY, tickers, **{"fetch": False} | options)


def tick():
    """Run as cron would, with the settings read afresh."""
    return Workspace().schedules.run()


def configure(workspace, *lines):
    (workspace.home / "citedesk.toml").write_text("\n".join(lines))


def use_model(workspace, server, *more):
    model = ['model = "compat:mock"', f'base_url = "{server.url}/v1"', "rounds = 0", "risk_rounds = 0"]
    configure(workspace, *model, *more)
