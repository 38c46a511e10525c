import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from onbar.builder import create_app
from onbar.builder.serve import LoopbackServer
from onbar.store import Store
from onbar.tools import Toolbox
from tests.browser.chart import PATIENCE_SECONDS, Chart, wave

CHROMIUM = Path("/usr/bin/chromium")


# Not for the session: while Playwright is running, asyncio.run fails in every other test.
@pytest.fixture(scope="module")
def tab():
    """One for all of a module's tests, since a new one costs more than most of them do."""
    if not CHROMIUM.exists():
        pytest.skip(f"{CHROMIUM} is absent; install Debian's package chromium")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    no_names = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", no_names])
        context = launched.new_context(reduced_motion="reduce")
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        context.add_init_script(path=Path(__file__).with_name("probe.js"))
        yield context.new_page()
        launched.close()


@pytest.fixture
def servers():
    """Asked for by `page`, so that they stop only after it has left them."""
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def page(tab, servers):
    """Any test fails on a console error, an alert, or a request that is not for the page's own server."""
    faults = []

    def on_request(request):
        origin = "/".join(tab.url.split("/")[:3])
        own = origin.startswith("http://127.0.0.1:") and request.url.startswith(f"{origin}/")
        if not (own or (request.is_navigation_request() and not request.frame.parent_frame)):
            faults.append(f"request: {request.url}")

    def on_dialog(dialog):
        if dialog.type == "alert":
            faults.append(f"alert: {dialog.message}")
        dialog.accept()

    listeners = {
        "console": lambda message: message.type == "error" and faults.append(message.text),
        "pageerror": lambda error: faults.append(error.stack),
        "request": on_request,
        "dialog": on_dialog,
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1280, "height": 760})
    tab.emulate_media(color_scheme="light")
    yield tab
    seen = list(faults)
    tab.evaluate("location.protocol === 'about:' || localStorage.clear()")
    tab.goto("about:blank")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not seen, "\n".join(seen)


@pytest.fixture
def box(servers, runtime):
    store = servers.enter_context(Store())
    markets = {"wave": wave(), "short": wave(120)}
    return servers.enter_context(Toolbox(store, "demo", markets=markets, runtime=runtime))


@pytest.fixture
def serve(servers):
    def start(app):
        server = LoopbackServer(app, 0)
        thread = threading.Thread(target=server.run_until_stopped)
        thread.start()
        servers.callback(thread.join)
        servers.callback(setattr, server, "should_exit", True)
        return server

    return start


@pytest.fixture
def open_builder(page, box, serve):
    def open(source=None, **options):
        if source:
            box.flow.save({"main.js": source})
        page.goto(serve(create_app(box, **options)).url)
        expect(page.get_by_role("status")).to_contain_text("Revision" if source else "No files")
        return Chart(page)

    return open
