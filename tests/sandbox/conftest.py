import select
import socket
import subprocess
from types import SimpleNamespace

import pytest

from onbar.sandbox import process
from tests.sandbox.support import HERE, ISOLATIONS, make_sandbox


@pytest.fixture(params=ISOLATIONS, scope="module")
def isolation(request):
    return request.param


@pytest.fixture(scope="module")
def sandbox(isolation):
    with make_sandbox(isolation) as shared:
        yield shared


@pytest.fixture(scope="module")
def broken_engines():
    """Workers started in this module run the operation "python"."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(process, "_SCRIPT", HERE / "broken_engine.py")
        yield


@pytest.fixture
def targets(tmp_path):
    """Files, servers and a process for a broken engine to aim at."""
    folder = tmp_path / "targets"
    folder.mkdir()
    (folder / "secret").write_text("hidden")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as unix,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind("")
        unix.listen()
        names = {
            "folder": str(folder),
            "secret": str(folder / "secret"),
            "new": str(folder / "new"),
            "tcp": tcp.getsockname(),
            "udp": udp.getsockname(),
            "unix": unix.getsockname(),
            "pid": bystander.pid,
        }

        def state():
            files = {path.name: (path.read_bytes(), path.stat().st_mode) for path in folder.iterdir()}
            return files, select.select([tcp, udp, unix], [], [], 0)[0], bystander.poll()

        yield SimpleNamespace(names=names, prelude=f"globals().update({names!r})\n", state=state)
