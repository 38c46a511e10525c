"""Generated frames, damaged or whole, against the plain reading of the format in fuzz/frames.py."""

from hypothesis import given, settings
from hypothesis import strategies as st

from fuzz import frames

FRAMES = st.builds(
    frames.frame,
    kind=st.sampled_from([frames.REPLY, frames.ASK, frames.THROWN]) | st.integers(0, 255),
    body=st.text(max_size=70).map(str.encode) | st.binary(max_size=70),
    call=st.sampled_from([1, 1, 1, 1, 0, 2, 2**64 - 1]),
    memory=st.integers(0, 2**64 - 1),
    cpu=st.just(0.1) | st.floats(),
)


@settings(max_examples=300)
@given(st.lists(FRAMES, max_size=3), st.sampled_from([1, 1, 7, 255]), st.just(0) | st.integers(0, 40))
def test_any_frames_give_the_reply_or_a_worker_error(sent, piece, cut):
    stream = b"".join(sent)
    frames.check(bytes([piece]) + stream[: len(stream) - cut])
