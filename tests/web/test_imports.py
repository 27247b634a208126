"""Data comes in by the sample, a fetch or an upload, and can be taken back."""

import io
import os
import re
import time
import zipfile
from datetime import date

import httpx
import pytest
from playwright.sync_api import expect

from citedesk import Workspace
from citedesk.records.uploads import ImportAnswer
from citedesk.web.app import create_app
from tests.support import broker_exports
from tests.support.browser import assert_accessible, click
from tests.support.markets import sessions
from tests.support.vendor_server import Status, VendorServer, chart
from tests.support.web import running

DAYS = sessions("2024-01-02", "2025-05-09")
BARS = "date,close\n" + "".join(f"{day},{100 + n % 7 + n / 10:.2f}\n" for n, day in enumerate(DAYS))
NOTE = "# Outlook\n\nThe company expects demand for its products to grow during the coming year.\n"
STATEMENTS = (
    "ticker,period_end,filed,revenue,net_income,assets\n"
    "ACME,2024-09-30,2024-11-01,900,90,5000\nACME,2024-12-31,2025-02-01,950,95,5100\n"
)
FLAG = re.compile(r"(?<![\w-])--[a-z]{2}|`citedesk ")


@pytest.fixture
def address(empty):
    with running(empty) as served:
        yield served


@pytest.fixture
def client(address):
    with httpx.Client(base_url=address, follow_redirects=True, timeout=60) as made:
        yield made


def read(workspace, files):
    contents = [
        (name, io.BytesIO(text if isinstance(text, bytes) else text.encode())) for name, text in files
    ]
    return workspace.imports.read_upload(workspace.imports.upload(contents).upload_id)


def answered(workspace, upload, value, files=None):
    question = upload.problem.question
    answer = ImportAnswer(option=question.option, field=question.field, value=value)
    workspace.imports.answer(upload.upload_id, files or [upload.problem.file], answer)
    return workspace.imports.read_upload(upload.upload_id)


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def finish(client, task_id):
    while (task := client.get(f"/api/v1/tasks/{task_id}").json())["state"] not in ("done", "failed"):
        time.sleep(0.2)
    return task


def post_form(client, path, **fields):
    csrf = re.search(r'name="csrf" value="([^"]+)"', client.get("/imports").text)[1]
    return client.post(path, data={"csrf": csrf, **fields}, follow_redirects=False)


def write_the_note(page):
    page.get_by_role("button", name="Write a note on").first.click()
    page.get_by_role("button", name="Start").click()
    page.wait_for_url(re.compile("/runs/"))


def test_an_empty_workspace_reaches_a_note_by_the_sample(page, address, empty):
    page.goto(f"{address}/data")
    assert_accessible(page)
    click(page, "Try the sample market")
    page.wait_for_url(re.compile("/imports/sample"))
    expect(page.get_by_text("The sample market is made up.")).to_be_visible()
    write_the_note(page)
    expect(page.locator("main")).to_contain_text(re.compile("made.up"))
    mark = page.get_by_role("link", name="Sample market: made-up data")
    expect(mark).to_be_visible()

    upload = read(empty, [("ACME.csv", BARS)])
    assert upload.replaced_sample
    assert list(empty.stocks()) == ["ACME"]
    assert empty.imports.sample() is None
    page.reload()
    expect(page.locator("main")).to_contain_text(re.compile("made.up"))
    expect(mark).to_have_count(0)


def test_an_empty_workspace_reaches_a_note_by_upload(page, address, empty):
    page.goto(f"{address}/imports")
    page.evaluate(
        """(files) => {
            const dataTransfer = new DataTransfer();
            for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
            document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
        }""",
        [["my prices <b>.csv", BARS], ["statements.csv", STATEMENTS]],
    )
    question = page.get_by_label("Which company is this file about?")
    expect(question).to_be_visible()
    assert_accessible(page)
    assert not empty.stocks()
    question.fill("acme")
    click(page, "Import")
    expect(page.get_by_role("heading", name="2 files imported")).to_be_visible()
    reading = page.locator("details", has_text="my prices <b>.csv")
    expect(reading).to_contain_text(f"{len(DAYS)} rows")
    expect(reading).to_contain_text("As traded")
    assert_accessible(page)

    page.get_by_role("link", name="Are its prices adjusted?").click()
    page.get_by_label("Adjusted for splits and dividends").check()
    click(page, "Import")
    expect(reading).to_contain_text("Adjusted for splits and dividends")
    assert len(empty.imports.list()) == 1
    write_the_note(page)
    expect(page.get_by_role("heading", level=1)).to_contain_text("ACME")

    # The data page counts statements, and not their six line items.
    page.goto(f"{address}/data")
    expect(page.get_by_role("row", name="ACME").get_by_role("cell").nth(1)).to_have_text("2")
    expect(page.get_by_role("link", name="ACME")).to_have_attribute("href", "/companies/ACME")

    page.goto(f"{address}/imports")
    page.get_by_role("link", name="Undo").click()
    assert empty.stocks()
    click(page, "Undo the import")
    expect(page.get_by_text("The import was undone.")).to_be_visible()
    assert not empty.stocks()
    assert [upload.state for upload in empty.imports.uploads()] == ["undone"]


@pytest.mark.parametrize(
    ("name", "text", "asked"),
    [
        ("ACME.csv", "date,close\n03/04/2025,10\n04/04/2025,11\n", {"date_order": "dmy"}),
        ("ACME.csv", "date;close\n2025-04-03;1.234\n2025-04-04;1.235\n", {"decimal": "."}),
        ("ACME.csv", "date,worth\n2025-04-03,10\n", {"column": "worth"}),
        ("ACME.csv", "aa,bb\n2025-04-03,10\n", {"kind": "prices", "column": "bb", "column ": "aa"}),
        ("news.csv", "ticker,date,headline\nACME,2025-04-03 10:15,Acme wins\n", {"tz": "UTC"}),
        ("ACME.csv", "date,close,currency\n2025-04-03,10,GBP\n", {"market": "LSE"}),
        (
            "ACME.csv",
            "date,close\n" + "".join(f"2025-01-{n:02},10\n" for n in range(3, 32, 7)),
            {"kind": "prices"},
        ),
        (
            "accounts.csv",
            "ticker,period_end,filed,net_income,eps_diluted,shares_diluted\n"
            "ACME,2024-09-30,2024-11-01,200,2,100000000\nACME,2024-12-31,2025-02-01,300,3,100000000\n",
            {"scale": "millions"},
        ),
        ("outlook.md", NOTE, {"ticker": "ACME", "filed": "2025-02-03"}),
    ],
)
def test_what_a_file_leaves_open_is_asked_one_thing_at_a_time(empty, name, text, asked):
    upload = read(empty, [(name, text)])
    for option, value in asked.items():
        assert (upload.state, upload.problem.file) == ("asking", name)
        assert upload.problem.question.option == option.strip()
        assert not FLAG.search(upload.problem.cause)
        assert not empty.imports.list()
        upload = answered(Workspace(empty.home), upload, value)  # as after a restart
    assert upload.state == "imported"
    assert [report.path for report in upload.result.files] == [name]
    assert str(empty.home) not in upload.model_dump_json()


def test_a_brokers_holdings_are_sent_to_a_proposal(client, empty):
    for broker in ("SCHWAB", "VANGUARD", "DEGIRO"):
        upload = read(empty, [("positions.csv", getattr(broker_exports, broker))])
        shown = client.get(f"/imports/uploads/{upload.upload_id}").text
        assert "/new?kind=proposal" in shown
        assert "Which column" not in shown
    assert not read(empty, [("prices.csv", "ticker,close\nACME,10\n")]).problem.lists_holdings

    mixed = read(empty, [("ACME.csv", BARS), ("positions.csv", broker_exports.SCHWAB)])
    assert "Leave this file out" in client.get(f"/imports/uploads/{mixed.upload_id}").text
    assert client.get("/imports").text.count("This looks like your holdings") == 4


def test_an_uploads_refusal_and_notes_are_in_the_readers_language(client, empty):
    for content, spanish in [
        (b"", "Está vacío."),
        (b"%PDF-1.4 cut short", "Es un PDF dañado"),
        ("date,worth\n2025-04-03,10\n", "necesita una columna"),
        (BARS + "2025-05-10,130\n", "la bolsa estuvo cerrada"),
        (BARS, "separado por comas"),
    ]:
        upload = read(empty, [("ACME.csv", content)])
        assert (
            spanish
            in client.get(f"/imports/uploads/{upload.upload_id}", headers={"accept-language": "es"}).text
        )


def test_an_answer_holds_only_for_the_files_that_it_is_for(empty):
    unclear = "date,close\n03/04/2025,10\n"
    upload = read(
        empty, [("AAA.csv", unclear), ("BBB.csv", unclear), ("CCC.csv", "date,close\n03/14/2025,10\n")]
    )
    assert upload.problem.alike == ["BBB.csv"]
    upload = answered(empty, upload, "dmy", ["AAA.csv", "BBB.csv"])
    assert [report.first for report in upload.result.files] == [date(2025, 4, 3)] * 2 + [date(2025, 3, 14)]


def test_names_in_an_upload_an_archive_or_an_index_are_never_paths(empty, tmp_path):
    outside = tmp_path / "outside.md"
    outside.write_text(NOTE.replace("demand", "secrecy"))
    index = f"file,ticker,filed\noutlook.md,ACME,2025-02-03\n{outside},ACME,2025-02-04\n"
    archive = zipped(
        {"../../up/AAA.csv": BARS, "d/index.csv": index, "d/outlook.md": NOTE, "README.md": NOTE}
    )
    files = [
        ("all.zip", archive),
        (f"{tmp_path}/BBB.csv", BARS),
        ("..\\BBB.csv", BARS),
        ("é" * 300 + ".png", b"\0"),
    ]
    upload = read(empty, files)
    assert upload.problem.file.endswith("é.png")
    empty.imports.leave_out(upload.upload_id, [upload.problem.file])
    upload = empty.imports.read_upload(upload.upload_id)
    assert (list(empty.stocks()), upload.left_out[0]) == (["AAA", "BBB"], "README.md")
    assert upload.result.tables["documents"].added == 1
    assert "d/index.csv lists files that are not among those imported: outside.md." in upload.result.notes
    kept = empty.home / "uploads" / upload.upload_id / "files"
    assert all(kept in path.parents for path in tmp_path.rglob("[AB][AB][AB].csv"))


def test_old_files_are_removed_and_an_imports_report_stays(empty):
    imported, asking = read(empty, [("ACME.csv", BARS)]), read(empty, [("outlook.md", NOTE)])
    for upload in (imported, asking):
        os.utime(empty.home / "uploads" / upload.upload_id, (0, time.time() - 8 * 86_400))
    assert [(upload.upload_id, upload.files_kept) for upload in empty.imports.uploads()] == [
        (imported.upload_id, False)
    ]
    assert empty.imports.get_upload(imported.upload_id).result == imported.result


def test_the_api_uploads_answers_and_undoes(client, empty, tmp_path):
    for name, content in (("a.zip", b"no archive"), ("a.zip", zipped({"big.csv": "0" * (70 << 20)}))):
        assert (
            "a.zip"
            in client.post("/api/v1/imports", files={"files": (name, content)}).json()["error"]["message"]
        )
    assert client.get("/api/v1/uploads").json() == []

    queued = client.post("/api/v1/imports", files={"files": ("my prices.csv", BARS)}).json()
    finish(client, queued["task"]["task_id"])
    upload_id = queued["upload"]["upload_id"]
    path, said = f"/api/v1/uploads/{upload_id}", {"files": ["my prices.csv"], "option": "ticker"}
    assert client.get(path).json()["problem"]["question"]["option"] == "ticker"
    refused = post_form(
        client, f"/imports/uploads/{upload_id}/answers", file="my prices.csv", option="ticker", value="a b?"
    )
    assert refused.status_code == 400
    assert 'value="a b?"' in refused.text
    assert "Write a ticker" in refused.text
    finish(client, client.post(f"{path}/answers", json=said | {"value": "ACME"}).json()["task"]["task_id"])
    assert (
        "prices of its own"
        in finish(client, client.post("/api/v1/imports/sample").json()["task_id"])["error"]["message"]
    )

    (tmp_path / "statements.csv").write_text(STATEMENTS)
    empty.import_data(tmp_path / "statements.csv")
    assert [entry["sources"] for entry in client.get("/api/v1/imports").json()] == [
        ["statements.csv"],
        ["my prices.csv"],
    ]
    assert str(tmp_path) not in client.get("/imports").text
    for as_of, counted in (("2025-05-09", (2, 6)), ("2025-01-10", (1, 3))):
        span = client.get("/api/v1/data", params={"as_of": as_of}).json()["tickers"]["ACME"]["statements"]
        assert (span["count"], span["rows"]) == counted
    assert client.post(f"/api/v1/imports/{client.get(path).json()['import_id']}/undo").status_code == 200
    assert client.get(path).json()["state"] == "undone"


def test_a_missing_import_leads_to_the_list_of_imports(client):
    missing = client.get("/imports/99/undo")
    assert missing.status_code == 404
    assert '<a class="button" href="/imports">' in missing.text


def test_warming_up_reads_the_store_before_any_page_does(empty, monkeypatch):
    read(empty, [("ACME.csv", BARS)])
    asked = []
    monkeypatch.setattr(Workspace, "stocks", lambda _: asked.append("stocks") or {})
    app = create_app(empty)
    app.warm_up()
    app.warm_up()
    assert asked == ["stocks"]


def test_the_data_page_is_paged(client, empty):
    read(empty, [("all.csv", "ticker,date,close\n" + "".join(f"T{n:02},2025-05-09,10\n" for n in range(60)))])

    def listed(**query):
        return re.findall(r'href="/companies/(\w+)"', client.get("/data", params=query).text)

    assert [len(listed()), listed(page=2)[0], len(listed(find="t5"))] == [50, "T50", 10]
    assert "Nothing was known by then" in client.get("/data?as_of=2020-01-02").text


def test_a_fetch_asks_for_the_contact_and_says_what_each_source_did(empty, tmp_path_factory):
    import yfinance

    yfinance.set_tz_cache_location(str(tmp_path_factory.mktemp("yfinance")))
    vendors = VendorServer()
    vendors.routes |= {"/chart/ACME": chart("ACME", [10.0, 11.0, 12.0]), "/company_tickers.json": Status(403)}
    empty.home.mkdir(exist_ok=True)
    (empty.home / "citedesk.toml").write_text(
        f'[fetch]\nkinds = "prices,statements,macro"\n{vendors.configuration()}'
    )
    with (
        vendors,
        running(Workspace(empty.home)) as served,
        httpx.Client(base_url=served, timeout=60) as client,
    ):
        asked = post_form(client, "/imports/fetch", tickers="acme")
        assert "The SEC asks who is fetching" in client.get(asked.headers["location"]).text
        refused = post_form(client, "/imports/fetch", tickers="acme", contact="${FRED_API_KEY} a@example.org")
        assert (refused.status_code, vendors.requests) == (400, [])
        assert not FLAG.search(refused.text)

        task_page = post_form(client, "/imports/fetch", tickers="acme", contact="Ana Ruíz ana@example.org")
        finish(client, task_page.headers["location"].rpartition("/")[2])
        shown = client.get(task_page.headers["location"], follow_redirects=True).text
        again = client.post("/api/v1/fetches", json={"tickers": ["ACME"], "contact": "Bo Li bo@example.org"})
        finish(client, again.json()["task_id"])
        report = client.get(f"/api/v1/fetches/{again.json()['task_id']}").json()
        vendors.shutdown()
    for words in ("Write a note on ACME", "Yahoo Finance", "SEC EDGAR: ", "Its source needs a key."):
        assert words in shown
    assert "The source refused the request." in shown
    assert "ana@example.org" not in shown
    assert report["result"]["sources"]["ACME"] == {"prices": "yahoo"}
    assert Workspace(empty.home).sec_contact == "Ana Ruiz ana@example.org"
