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
