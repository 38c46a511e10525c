from tests.tools.fixtures import box, make_box, store  # noqa: F401
