"""Worker processes, the jail and the wire. docs/security.md gives the design and its reasons."""

from onbar.sandbox.bundling import bundle
from onbar.sandbox.cancellation import Cancellation
from onbar.sandbox.errors import WorkerError
from onbar.sandbox.image import Image
from onbar.sandbox.pool import Sandbox, require_engine
from onbar.sandbox.worker import Worker

__all__ = ["Cancellation", "Image", "Sandbox", "Worker", "WorkerError", "bundle", "require_engine"]
