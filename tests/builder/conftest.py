import time
from contextlib import ExitStack

import pytest
from starlette.testclient import TestClient

from onbar.builder import create_app
from onbar.store import Store
from onbar.tools import Toolbox
from tests.browser.chart import PATIENCE_SECONDS, wave


class Page(TestClient):
    """Makes the page's requests, in this process."""

    def __init__(self, app):
        super().__init__(app, "http://127.0.0.1:8787", headers={"Authorization": f"Bearer {app.state.token}"})
        self.tags, self.parts = {}, {}

    def ask(self, path, **body):
        return self.post(f"/api/{path}", json=body)

    def changes(self):
        answer = self.ask("changes", tags=self.tags).json()
        self.tags |= answer["tags"]
        self.parts |= answer["parts"]
        return answer["parts"]

    def until(self, part, wanted):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while part not in self.parts or not wanted(self.parts[part]):
            assert time.monotonic() < deadline, self.parts.get(part)
            self.changes()
        return self.parts[part]


@pytest.fixture
def box(runtime, monkeypatch):
    monkeypatch.delenv("ONBAR_MODEL", raising=False)
    with Store() as store, Toolbox(store, "demo", markets={"wave": wave()}, runtime=runtime) as toolbox:
        yield toolbox


@pytest.fixture
def connect(box):
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(Page(create_app(box, **options)))
