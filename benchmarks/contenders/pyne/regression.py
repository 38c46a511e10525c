"""@pyne"""

from loops import Channel
from pynecore import Persistent
from pynecore.lib import close, script, time
from recording import record


@script.indicator("Regression channel")
def main():
    state: Persistent[Channel] = Channel()
    value = state.step(close)
    if value is not None:
        record(time, value)
