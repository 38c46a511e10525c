"""The tools with which a model writes one definition and works on its chart."""

from onbar.tools.arguments import Arguments
from onbar.tools.instructions import INSTRUCTIONS
from onbar.tools.markets import Markets, preset_markets
from onbar.tools.preview import Preview
from onbar.tools.registry import Tool, tool
from onbar.tools.results import Refusal, ToolResult
from onbar.tools.toolbox import Toolbox
from onbar.tools.updates import Update

__all__ = [
    "INSTRUCTIONS",
    "Arguments",
    "Markets",
    "Preview",
    "Refusal",
    "Tool",
    "ToolResult",
    "Toolbox",
    "Update",
    "preset_markets",
    "tool",
]
