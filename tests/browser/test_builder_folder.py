"""The builder on a folder."""

from pytest import approx

from onbar.builder import create_app
from onbar.store import Store
from onbar.tools import Toolbox
from tests.browser.chart import Chart, eventually, wave
from tests.browser.definitions import MARK_ONE_BAR
from tests.browser.test_builder_editing import save_source


def test_an_outside_save_reaches_the_chart_and_the_pages_reaches_the_folder(
    page, servers, serve, runtime, tmp_path
):
    main = tmp_path / "setup" / "main.js"
    main.parent.mkdir()
    main.write_text(MARK_ONE_BAR)
    store = servers.enter_context(Store())
    box = Toolbox(store, "setup", markets={"wave": wave()}, runtime=runtime, folder=main.parent)
    page.goto(serve(create_app(servers.enter_context(box))).url)
    chart = Chart(page)
    eventually(lambda: chart.bars_labelled("Here") == approx([220], abs=1))

    main.write_text(MARK_ONE_BAR.replace("220", "260"))
    eventually(lambda: chart.bars_labelled("Here") == approx([260], abs=1))

    save_source(page, MARK_ONE_BAR.replace("220", "240"))
    eventually(lambda: main.read_text() == MARK_ONE_BAR.replace("220", "240"))
    assert [each.author for each in box.flow.revisions()] == ["user", "folder", "folder"]
