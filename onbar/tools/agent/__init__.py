"""A model that writes one definition with a toolbox. Running it needs the extra "agent"."""

from onbar.tools.agent.agent import Agent
from onbar.tools.agent.progress import Progress, Reply

__all__ = ["Agent", "Progress", "Reply"]
