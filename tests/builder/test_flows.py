"""Who can reach which flows."""

import pytest

from onbar.builder.local_app import create_local_app
from onbar.cli.data_options import parse_reading_flags
from onbar.tools import Toolbox
from tests.browser.definitions import MARK_ONE_BAR
from tests.builder.conftest import Page


@pytest.fixture
def local(box):
    app = create_local_app(box, parse_reading_flags)
    with Page(app) as page:
        yield page
        page.portal.call(app.state.close)


def assert_confined(page):
    for path in ("flows", "flows/create", "flows/rename", "flows/delete"):
        assert page.ask(path, id="other").status_code == 404
    assert page.ask("changes?flow=other", tags={}).json()["parts"]["status"]["flow"] == "demo"


def test_one_toolboxs_app_reaches_no_other_flow_and_takes_no_file(box, connect):
    box.store.flow("other", create=True)
    page = connect()
    assert_confined(page)
    assert page.ask("data", name="a.csv", content="").status_code == 404


def test_a_folder_has_one_flow(box, runtime, tmp_path):
    box.store.flow("other", create=True)
    (tmp_path / "setup").mkdir()
    on_folder = Toolbox(box.store, "demo", runtime=runtime, folder=tmp_path / "setup")
    with on_folder, Page(create_local_app(on_folder, parse_reading_flags)) as page:
        assert_confined(page)


def test_every_route_needs_the_token(local):
    del local.headers["Authorization"]
    assert {local.ask(path).status_code for path in ("flows", "flows/delete", "data", "changes")} == {401}


def test_a_new_flow_has_nothing_of_a_deleted_one_of_its_id(box, local):
    box.flow.save({"main.js": MARK_ONE_BAR})
    assert local.until("run", bool)["events"]
    assert "only flow" in local.ask("flows/delete", id="demo").json()["error"]
    local.ask("flows/create", id="other")
    assert local.ask("flows/delete", id="demo").json() == "other"
    assert "renamed or deleted" in local.ask("changes?flow=demo", tags={}).json()["error"]
    local.ask("flows/create", id="demo")
    box.flow.save({"main.js": MARK_ONE_BAR.replace("Here", "There")})
    local.ask("flows/delete", id="other")
    local.tags, local.parts = {}, {}
    assert [each["label"] for each in local.until("run", bool)["events"]] == ["There"]


@pytest.mark.parametrize(
    ("options", "words"),
    [("", "a.csv: "), ('--symbol "x', "not closed"), ("--help", "No such option"), ("--tz Mars", "Mars")],
)
def test_a_bad_file_or_option_is_named(local, options, words):
    answer = local.ask("data", name="a.csv", content="", options=options)
    assert answer.status_code == 400 and words in answer.json()["error"]
