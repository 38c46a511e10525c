"""Colors are #rrggbb, #aarrggbb with alpha first, or rgba(…), everywhere in the product."""

import re

from onbar.core.constants import COLOR_FORMS as COLOR_FORMS
from onbar.core.constants import COLOR_PATTERN as COLOR_PATTERN


def is_color(text: str) -> bool:
    return re.fullmatch(COLOR_PATTERN, text) is not None
