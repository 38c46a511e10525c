"""The editor loses no text, and knows the language."""

import threading

from playwright.sync_api import expect

from onbar.builder import create_app
from onbar.builder.serve import LoopbackServer
from tests.browser.chart import eventually
from tests.browser.definitions import MARK_ONE_BAR
from tests.browser.test_builder_editing import save_source, type_source

LINES = MARK_ONE_BAR + "// one\n// two\n// three\n"


def source(page):
    return page.get_by_label("Source", exact=True)


def crlf(text):
    return text.replace("\n", "\r\n")


def test_other_lines_merge_and_a_conflict_shows_both_sides(page, box, open_builder):
    open_builder(crlf(LINES))
    mine = LINES.replace("// one", "// mine ↑")
    type_source(page, mine)
    theirs = LINES.replace("// three", "// theirs")
    box.flow.save({"main.js": crlf(theirs), "notes.md": "Kept"})
    expect(source(page)).to_contain_text("// mine ↑// two// theirs")

    box.flow.save({"main.js": crlf(theirs.replace("// one", "// other") + "// more\n"), "notes.md": "Kept"})
    expect(page.locator(".conflict pre")).to_have_text(["// mine ↑", "// other"])
    page.keyboard.press("Control+s")
    expect(page.locator(".toast")).to_contain_text("settle the conflict")
    page.get_by_role("button", name="Keep mine").click()
    expect(page.get_by_role("status")).to_have_text("Revision 4")
    merged = MARK_ONE_BAR + "// mine ↑\n// two\n// theirs\n// more\n"
    assert box.flow.draft().files == {"main.js": crlf(merged), "notes.md": "Kept"}


def test_unsaved_text_outlasts_a_reload_and_a_restart(page, box, servers):
    def start(port):
        server = LoopbackServer(create_app(box), port)
        thread = threading.Thread(target=server.run_until_stopped)
        thread.start()

        def stop():
            server.should_exit = True
            thread.join()

        servers.callback(stop)
        return server, stop

    # Its own tabs, since the fixture's counts a refused request as a fault.
    box.flow.save({"main.js": LINES})
    server, stop = start(0)
    with page.context.new_page() as old, page.context.new_page() as new:
        old.goto(server.url)
        expect(source(old)).to_contain_text("// one")
        type_source(old, LINES.replace("// one", "// unsaved"))
        old.reload()
        expect(source(old)).to_contain_text("// unsaved")

        stop()
        box.flow.save({"main.js": LINES.replace("// three", "// meanwhile")})
        restarted, _ = start(server.port)
        expect(old.locator(".banner")).to_contain_text("restarted")
        new.goto(restarted.url)
        expect(source(new)).to_contain_text("// one// two// meanwhile")
        expect(source(old)).to_contain_text("// unsaved// two// meanwhile")
        old.keyboard.press("Control+s")
        expect(source(new)).to_contain_text("// unsaved// two// meanwhile")


def test_the_save_key_works_in_any_layout_and_during_a_save(page, box, open_builder):
    open_builder(LINES)
    held = []
    page.route("**/api/save", lambda route: held.append(route), times=1)
    save_source(page, LINES + "// first")
    eventually(lambda: page.evaluate("true") and held)
    page.keyboard.insert_text(" and second")
    page.keyboard.press("Control+s")
    held[0].continue_()
    expect(page.get_by_role("status")).to_have_text("Revision 3")
    assert box.flow.draft().files["main.js"] == LINES + "// first and second"
    for revision, key in ((4, "S"), (5, "ы")):
        page.keyboard.insert_text(key)
        source(page).dispatch_event("keydown", {"key": key, "code": "KeyS", "ctrlKey": True})
        expect(page.get_by_role("status")).to_have_text(f"Revision {revision}")


def test_a_bad_name_is_refused_and_a_file_is_renamed_with_its_unsaved_text(page, box, open_builder):
    open_builder(LINES)
    others = {f"lib/a-long-name-for-file-{number}.js": "// saved" for number in range(5)}
    box.flow.save({"main.js": LINES, **others})
    for path in others:
        expect(page.locator(".file-tabs").get_by_text(path)).to_be_in_viewport(ratio=0.4)
    page.locator(".file-tabs").get_by_text("file-4").click()
    type_source(page, "// typed")
    page.get_by_label("Rename this file").click()
    page.keyboard.insert_text("../x.js")
    expect(page.locator(".path-field")).to_contain_text("stays inside")
    page.get_by_label("Path of the file").fill("x.js")
    page.keyboard.press("Enter")
    expect(page.locator(".file-tabs [aria-current=true]")).to_have_text("x.js")
    expect(source(page)).to_have_text("// typed")
    files = box.flow.draft().files
    assert files["x.js"] == "// saved" and len(files) == 6


def test_completion_hover_and_problems_need_no_save(page, box, open_builder):
    open_builder(MARK_ONE_BAR)
    type_source(page, MARK_ONE_BAR.rstrip().removesuffix("}"))
    page.keyboard.type("ctx.ta.")
    expect(page.get_by_role("option", name="crossover", exact=True)).to_be_attached()
    page.keyboard.type("barsS")
    expect(page.locator(".cm-completionInfo")).to_contain_text("NaN if it never has")

    type_source(page, MARK_ONE_BAR.replace("ctx.barIndex", "ctx.clsoe + ctx.barIndex"))
    expect(page.locator(".line-note")).to_contain_text('did you mean "close"')
    source(page).get_by_text("barIndex").first.hover()
    expect(page.locator(".cm-tooltip-hover")).to_contain_text("barIndex: number0 for the first bar")
    assert box.flow.state().revision == 1
