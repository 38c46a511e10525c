"""What QuickJS and V8 must agree on: everything but the wording of the engine's own errors.

They may also differ in the last bit of `Math` functions, so generated definitions use only exact ones.
"""

import re
from typing import Any

_ENGINE_ERROR = re.compile(r"\b(TypeError|RangeError|ReferenceError|SyntaxError): .*", re.DOTALL)


def without_wording(result: dict[str, Any]) -> dict[str, Any]:
    failures = [{**each, "message": _ENGINE_ERROR.sub(r"\1", each["message"])} for each in result["failures"]]
    return {**result, "failures": failures}
