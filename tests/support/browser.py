"""What the tests in Chromium share."""

from axe_playwright_python.sync_playwright import Axe

HOSTILE = "Acme <script>document.title='hacked'</script> <img src=x onerror=alert(1)> wins"
PAGES = (
    "/",
    "/new",
    "/tasks",
    "/schedules",
    "/companies",
    "/search",
    "/imports",
    "/settings",
    "/week",
    "/review",
    "/runs",
    "/backtests",
    "/record",
    "/chat",
    "/spend",
    "/audit",
    "/data",
    "/api",
)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def assert_accessible(page):
    """axe-core finds nothing serious or critical on the page as it stands."""
    found = Axe().run(page).response["violations"]
    serious = [
        (fault["id"], [node["html"][:160] for node in fault["nodes"][:3]])
        for fault in found
        if fault["impact"] in ("serious", "critical")
    ]
    assert not serious, (page.url, serious)
