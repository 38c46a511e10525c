"""The README's first path: new, the builder on that folder, run."""

import json
import subprocess
import sys

import httpx
import pytest

from tests.tools.drafts import above


def test_the_builder_and_run_share_a_new_folder(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("new", "my-setup")
    main = tmp_path / "my-setup" / "main.js"
    made = sorted(main.parent.rglob("*"))
    assert "onbar docs" in main.with_name("AGENTS.md").read_text()
    command = [sys.executable, "-m", "onbar", "builder", "my-setup", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            printed = json.loads(server.stdout.readline() or pytest.fail(server.stderr.read()))
            assert printed["flow"] == "my-setup"
            url = f"http://127.0.0.1:{printed['port']}/api/changes?token={printed['token']}"

            def wait_for(text):
                tags = {}
                for _ in range(10):
                    answer = httpx.post(url, json={"tags": tags}, trust_env=False, timeout=60).json()
                    if answer["parts"].get("draft", {}).get("files", {}).get("main.js") == text:
                        return
                    tags = answer["tags"]
                pytest.fail("the page never got the text")

            wait_for(main.read_text())
            main.write_text(above(1e9))
            wait_for(above(1e9))
            cli("restore", 1, "--flow", "my-setup")
            cli("pull", "my-setup")
        finally:
            server.terminate()
    assert json.loads(cli("run", "my-setup", "--json").out)["events"]
    assert sorted(main.parent.rglob("*")) == made
