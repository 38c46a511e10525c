"""A model that follows a script, whatever it is told."""

from pydantic_ai.messages import ModelRequest, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

CHECKS = [("lint_flow", {}), ("typecheck_flow", {}), ("dry_run_flow", {})]


class Script(FunctionModel):
    """A step is text, a call as (name, arguments), a list of those, a response, an error or a coroutine."""

    def __init__(self, *steps):
        super().__init__(self._respond, model_name="script")
        self.steps = list(steps)
        self.requests = []
        self.info = None

    async def _respond(self, messages, info):
        self.requests.append(list(messages))
        self.info = info
        step = self.steps.pop(0)
        if callable(step):
            step = await step()
        if isinstance(step, Exception):
            raise step
        if isinstance(step, ModelResponse):
            return step
        parts = step if isinstance(step, list) else [step]
        return ModelResponse(
            [TextPart(part) if isinstance(part, str) else ToolCallPart(*part) for part in parts]
        )

    def heard(self, request=-1):
        """Everything that it had been told by that request."""
        told = [message for message in self.requests[request] if isinstance(message, ModelRequest)]
        return [part.content for message in told for part in message.parts]
