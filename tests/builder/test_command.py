"""`onbar builder`."""

import json
import signal
import socket
import subprocess
import sys

import httpx
import psutil
import pytest


def test_it_serves_a_file_on_loopback_and_stops_on_ctrl_c(tmp_path):
    data = tmp_path / "mine.csv"
    rows = "".join(f"2024-03-11 09:{minute}:00,1,2,1,2,10\n" for minute in range(30, 60, 5))
    data.write_text(f"time,open,high,low,close,volume\n{rows}")
    options = ["--port", "0", "--json", "--flow", "mine", "--data", data, "--tz", "America/New_York"]
    command = [sys.executable, "-m", "onbar", "builder", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            printed = json.loads(server.stdout.readline() or pytest.fail(server.stderr.read()))
            sockets = psutil.Process(server.pid).net_connections()
            assert [tuple(each.laddr) for each in sockets] == [("127.0.0.1", printed["port"])]
            with httpx.Client(
                base_url=f"http://127.0.0.1:{printed['port']}", trust_env=False, timeout=60
            ) as client:
                assert client.get("/").status_code == 401
                assert "America/New_York" in client.get(printed["url"]).text
                answer = client.post("/api/changes", params={"token": printed["token"]}, json={"tags": {}})
            status = answer.json()["parts"]["status"]
            assert (status["flow"], status["market"]) == ("mine", "mine.csv")
            assert "crypto-5m" in status["markets"]
            server.send_signal(signal.SIGINT)
            assert server.communicate(timeout=60) == ("", "")
            assert server.returncode == 0
        finally:
            server.kill()


def test_a_taken_port_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        outcome = cli("builder", "--port", port)
    assert outcome.code == 2
    assert f"cannot listen on port {port}" in outcome.err


def test_a_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    # A submodule that another test imported would be found without its package being run.
    for name in [name for name in sys.modules if name.startswith("onbar.builder")]:
        monkeypatch.delitem(sys.modules, name)
    outcome = cli("builder")
    assert outcome.code == 2
    assert 'pip install "onbar[builder]"' in outcome.err
