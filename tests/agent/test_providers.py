"""`onbar agent`, through the providers' own clients, against a stand-in on loopback."""

import io
import json

import pytest

from tests.agent.script import CHECKS
from tests.agent.stand_in import stand_in
from tests.tools.drafts import ASK_FOR_SMA, above, create

MODELS = ["openai:stand-in", "openai-chat:stand-in", "anthropic:claude-sonnet-5-5"]
WRITE = ("apply_flow_edits", create(above(10**6)))


@pytest.fixture
def provider(monkeypatch, runtime):
    # The command's own runtime would spend seconds loading the typechecker again.
    monkeypatch.setattr("onbar.tools.toolbox.Toolbox.runtime", runtime)
    with stand_in() as server:
        address = f"http://127.0.0.1:{server.server_port}"
        settings = {
            "OPENAI_BASE_URL": f"{address}/v1",
            "ANTHROPIC_BASE_URL": address,
            "no_proxy": "127.0.0.1",
        }
        for name, value in (settings | {"OPENAI_API_KEY": "made-up", "ANTHROPIC_API_KEY": "made-up"}).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("ONBAR_MODEL", MODELS[1])
        yield server


@pytest.fixture
def agent(cli, provider):
    return lambda *arguments: cli("agent", *arguments, "--market", "equity-1d", "--tf", "1w")


@pytest.mark.parametrize("model", MODELS)
def test_a_whole_change_then_a_second_call_that_continues(agent, provider, model):
    provider.steps = [WRITE, "Too soon.", *CHECKS, "Done \x1b[2J↑", "Still here."]
    outcome = agent("Mark very high closes", "--model", model)
    assert (outcome.code, outcome.out) == (0, "Done \\x1b[2J↑\n"), outcome.err
    assert "Files updated: main.js (revision 1)" in outcome.err and "Too soon" not in outcome.err
    assert len(provider.requests[0]["tools"]) == 34
    assert "It is not Pine Script" in json.dumps(provider.requests[0])

    reply = json.loads(agent("And now?", "--model", model, "--json").out)
    assert (reply["ok"], reply["status"], reply["text"]) == (True, "answered", "Still here.")
    sent = json.dumps(provider.requests[-1])
    assert "Mark very high closes" in sent and "Dry run of revision 1 passed" in sent


@pytest.mark.parametrize(
    ("status", "advice"), [(429, "rate limit"), (401, "refused the API key"), (500, "provider failed")]
)
def test_a_provider_error_is_a_clear_message_and_loses_no_edit(agent, provider, store, status, advice):
    provider.steps = [WRITE, status]
    outcome = agent("Write it")
    assert (outcome.code, outcome.out) == (3, "")
    for part in (advice, f"stand-in says {status}", "saved as revision 1"):
        assert part in outcome.err
    assert store.flow("default").draft().files == {"main.js": above(10**6)}

    provider.steps = [*CHECKS, "Done."]
    assert agent("Go on", "--model", MODELS[2]).out == "Done.\n"


@pytest.mark.parametrize(("model", "key"), [(MODELS[0], "OPENAI_API_KEY"), (MODELS[2], "ANTHROPIC_API_KEY")])
def test_a_missing_key_is_named(agent, provider, monkeypatch, model, key):
    monkeypatch.delenv(key)
    # With an address of its own, OpenAI's client takes the server for one that needs no key.
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setattr("pydantic_ai.models.ALLOW_MODEL_REQUESTS", False)
    outcome = agent("Hi", "--model", model)
    assert (outcome.code, provider.requests) == (2, [])
    assert f"set {key}" in outcome.err


def test_an_unfinished_change_exits_1_and_new_forgets_the_conversation(agent, provider):
    provider.steps = [WRITE, *CHECKS, "Fine."]
    assert agent("Old request", "--max-steps", 1).code == 1
    assert agent("Check it", "--new").code == 0
    assert "Old request" not in json.dumps(provider.requests[-1])


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stdin", "options", "status"),
    [
        (Terminal("what\ny\n"), [], "approved"),
        (Terminal("n\n"), [], "declined"),
        (None, ["--yes"], "approved"),
        (None, [], "pending"),
    ],
)
def test_the_user_answers_a_proposal(agent, provider, store, monkeypatch, stdin, options, status):
    monkeypatch.setattr("sys.stdin", stdin)
    provider.steps = [("request_add_indicator", ASK_FOR_SMA), "Asked."]
    outcome = agent("Use the SMA", *options)
    assert (outcome.code, store.flow("default").approvals()[0].status) == (0, status)
    assert ("onbar approve sma" in outcome.out) == (status == "pending")
