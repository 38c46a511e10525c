import pytest

from onbar.store import Store
from onbar.tools import Toolbox
from tests.tools.drafts import ramp


@pytest.fixture
def store():
    with Store() as opened:
        yield opened


@pytest.fixture
def make_box(store, runtime):
    boxes = []

    def make(flow_id="demo", **options):
        defaults = {
            "markets": {"ramp": ramp(), "short": ramp(5)},
            "runtime": runtime,
            "preview_on_edit": False,
        }
        boxes.append(Toolbox(store, flow_id, **defaults | options))
        return boxes[-1]

    yield make
    for box in boxes:
        box.close()


@pytest.fixture
def box(make_box):
    return make_box()


def ok(box, name, arguments=None):
    outcome = box.call(name, arguments)
    assert outcome.ok, outcome.result
    return outcome


def snapshot(box):
    flow = box.flow
    return flow.state(), flow.draft(), flow.approvals(), flow.chart(), flow.viewport(), flow.note("dry-runs")


def refused(box, name, arguments=None):
    """Also holds the call to changing nothing."""
    before = snapshot(box)
    outcome = box.call(name, arguments)
    assert not outcome.ok, outcome.result
    assert "inside the host" not in outcome.result
    assert snapshot(box) == before
    return outcome
