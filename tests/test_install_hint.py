"""The command that adds an extra fits the way that citedesk was installed."""

import importlib.metadata
import json
import sys

import pytest

from citedesk.errors import install_command


@pytest.fixture
def installed(tmp_path, monkeypatch):
    def install(origin, installer="pip"):
        (tmp_path / "METADATA").write_text("Name: citedesk\nVersion: 9.1\n")
        (tmp_path / "INSTALLER").write_text(installer)
        (tmp_path / "direct_url.json").write_text(json.dumps(origin))
        found = importlib.metadata.PathDistribution(tmp_path)
        monkeypatch.setattr(importlib.metadata, "distribution", lambda name: found)
        monkeypatch.setattr(sys, "prefix", str(tmp_path))

    return install


def test_a_git_install_stays_at_its_commit(installed):
    installed({"url": "https://example.com/desk", "vcs_info": {"vcs": "git", "commit_id": "abc123"}})
    assert install_command("pdf").endswith(
        'pip install "citedesk[pdf] @ git+https://example.com/desk@abc123"'
    )


def test_a_wheel_is_named_only_while_it_exists(installed, tmp_path):
    wheel = tmp_path / "citedesk-9.1-py3-none-any.whl"
    wheel.touch()
    installed({"url": wheel.as_uri(), "archive_info": {}})
    assert install_command("pdf").endswith(f'"citedesk[pdf] @ {wheel.as_uri()}"')
    wheel.unlink()
    assert install_command("pdf").endswith('"citedesk[pdf]==9.1"')


def test_a_uv_tool_keeps_the_extras_that_it_has(installed, tmp_path):
    installed({"url": tmp_path.as_uri(), "dir_info": {"editable": True}}, "uv")
    receipt = '[tool]\nrequirements = [{ name = "citedesk", extras = ["vendors", "pdf"] }]'
    (tmp_path / "uv-receipt.toml").write_text(receipt)
    assert install_command("delivery") == f'uv tool install -e "{tmp_path}[delivery,pdf,vendors]"'
