"""Colors are #rrggbb, #aarrggbb with alpha first, or rgba(…), everywhere in the product."""

import re

_CHANNEL = r" *(?:25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9]) *"
_ALPHA = r" *(?:0|1|1\.0{1,20}|0?\.[0-9]{1,20}) *"
COLOR_PATTERN = (
    rf"^(?:#[0-9a-fA-F]{{6}}|#[0-9a-fA-F]{{8}}|rgba\({_CHANNEL},{_CHANNEL},{_CHANNEL},{_ALPHA}\))$"
)
COLOR_FORMS = '"#rrggbb", "#aarrggbb" or "rgba(r, g, b, a)"'


def is_color(text: str) -> bool:
    return re.fullmatch(COLOR_PATTERN, text) is not None
