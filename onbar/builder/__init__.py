"""The builder: a chat and an editor beside a chart of one flow. It needs the extra `builder`."""

from importlib.util import find_spec

from onbar.core.errors import UsageError

if not (find_spec("fastapi") and find_spec("uvicorn")):
    raise UsageError('the builder needs the extra "builder": pip install "onbar[builder]"')

from onbar.builder.app import create_app
from onbar.builder.host_app import create_host_app

__all__ = ["create_app", "create_host_app"]
