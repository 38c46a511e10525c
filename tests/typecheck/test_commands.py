import json

import pytest

import onbar
from tests.typecheck.node import TSC, node

BROKEN = 'meta({ kind: "flow" });\nexport function onBar(ctx) {\n\tctx.log(ctx.clsoe);\n}\n'


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch, runtime):
    monkeypatch.chdir(tmp_path)
    # Loading the compiler a second time would only cost a second.
    monkeypatch.setattr("onbar.runtime.default_runtime", lambda: runtime)


def test_check_shows_the_line_with_a_caret_and_the_repair(cli, tmp_path):
    (tmp_path / "broken.js").write_text(BROKEN)
    outcome = cli("check", "broken.js")
    assert outcome.code == 1
    assert outcome.out.splitlines() == [
        'broken.js:3:14: error: ctx has no member "clsoe" [type]',
        "  3 |   ctx.log(ctx.clsoe);",
        "    |               ^",
        '  help: did you mean "close"?',
        "broken: 1 error",
    ]


def test_check_as_json(cli, tmp_path):
    (tmp_path / "broken.js").write_text(BROKEN)
    outcome = cli("check", "broken.js", "--json")
    issue = {"rule": "type", "severity": "error", "message": 'ctx has no member "clsoe"', "path": "broken.js"}
    issue |= {"line": 3, "column": 14, "help": 'did you mean "close"?'}
    assert (outcome.code, json.loads(outcome.out)) == (1, {"ok": False, "issues": [issue]})


def test_a_warning_does_not_fail_the_check(cli, tmp_path):
    text = 'meta({ kind: "flow" }); events.declare({ id: "a", paint: "none" }); export function onBar(ctx) {}'
    (tmp_path / "quiet.js").write_text(text)
    outcome = cli("check", "quiet.js")
    assert (outcome.code, outcome.out.splitlines()[-1]) == (0, "quiet: 1 warning")


def test_check_of_a_missing_path_is_bad_usage(cli):
    outcome = cli("check", "nowhere")
    assert outcome.code == 2
    assert "no definition at nowhere" in outcome.err


def test_check_reads_dependencies_from_the_store_and_never_makes_one(cli, tmp_path, runtime):
    (tmp_path / "user.js").write_text(
        'meta({ kind: "flow" });\nconst s = imports.use({ flowId: "mine", version: 1, alias: "s" });\n'
        'export function onBar(ctx) { s.last("cross_upp"); }'
    )
    store = tmp_path / "library.db"

    def issues():
        return json.loads(cli("check", "user.js", "--store", store, "--json").out)["issues"]

    assert [issue["rule"] for issue in issues()] == ["dependency-version"]
    assert not list(tmp_path.glob("*.db"))
    cli("new", "mine")
    with onbar.Store(store) as library:
        library.publish(onbar.load("mine"), "mine", runtime=runtime)
    assert [issue["help"] for issue in issues()] == ['did you mean "cross_up"?']


@pytest.mark.parametrize("name", ["my-setup", 'deep/er/a "quoted" nämé'])
def test_the_starter_checks_clean_and_runs(cli, name):
    assert json.loads(cli("new", name, "--json").out)["path"] == name
    assert json.loads(cli("check", name, "--json").out) == {"ok": True, "issues": []}
    result = json.loads(cli("run", name, "--json").out)
    assert result["status"] == "ok"
    assert result["events"]


def test_an_editors_typescript_knows_ctx_in_the_starter(cli, tmp_path):
    cli("new", "setup")
    entry = tmp_path / "setup" / "main.js"
    (tmp_path / "setup" / "slip.js").write_text(entry.read_text().replace("ctx.close >", "ctx.clos >"))
    (complaint,) = node(TSC, "-p", tmp_path / "setup" / "jsconfig.json").stdout.splitlines()
    assert "slip.js" in complaint
    assert "Property 'clos' does not exist on type 'Ctx'. Did you mean 'close'?" in complaint


def test_new_overwrites_nothing(cli, tmp_path):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken" / "main.js").write_text("mine")
    for name, cause in [
        ("taken", "not empty"),
        ("taken/main.js", "is a file"),
        ("taken/main.js/x", "cannot make"),
        ("", "name"),
    ]:
        outcome = cli("new", name)
        assert outcome.code == 2
        assert cause in outcome.err
    assert [path.read_text() for path in (tmp_path / "taken").iterdir()] == ["mine"]
