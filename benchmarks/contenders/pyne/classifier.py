"""@pyne"""

from loops import Neighbours
from pynecore import Persistent
from pynecore.lib import close, script, time
from recording import record


@script.indicator("Nearest neighbour")
def main():
    state: Persistent[Neighbours] = Neighbours()
    value = state.step(close)
    if value is not None:
        record(time, value)
