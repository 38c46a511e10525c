"""Puts scripts, styles and data into one HTML document, with a policy under which nothing else can run."""

import base64
import hashlib
import html
import json
import re
from collections.abc import Sequence
from pathlib import Path

from onbar.core.text import printable
from onbar.core.vendor import vendored
from onbar.sandbox import bundle

_ICON = (
    "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E"
    "%3Cpath d='M4 4h1v2h2v7H5v2H4v-2H2V6h2zM11 1h1v2h2v7h-2v2h-1v-2H9V3h2z' fill='%23089981'/%3E%3C/svg%3E"
)
# In a library's string or pattern, these would change where the HTML parser ends the script.
_MARKUP_IN_SCRIPT = re.compile("<(?=!--|/?script)", re.IGNORECASE)


class Document:
    def __init__(
        self,
        entry: Path,
        *,
        styles: Sequence[Path] = (),
        online: bool = False,
    ) -> None:
        """`entry` exports `main`. Only an `online` page may make requests, and only to its own server."""
        charts = vendored("lightweight-charts") / "lightweight-charts.standalone.production.js"
        self._scripts = [_read(charts), _MARKUP_IN_SCRIPT.sub(r"\\x3c", f"{bundle(entry)}();")]
        self._style = "\n".join(map(_read, (Path(__file__).with_name("page.css"), *styles)))
        self.policy = "; ".join(
            [
                "default-src 'none'",
                f"script-src {' '.join(map(_hash_source, self._scripts))}",
                f"style-src {_hash_source(self._style)}",
                "img-src data:",
                *(["connect-src 'self'"] if online else []),
                "base-uri 'none'",
                "form-action 'none'",
                "require-trusted-types-for 'script'",
            ]
        )

    def render(self, title: str, scene: object) -> str:
        # Without "<", no text can close the element or open a comment inside it.
        data = json.dumps(scene, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")
        page = [
            '<!doctype html><html lang="en"><head><meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{self.policy}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{html.escape(printable(title))}</title>",
            f'<link rel="icon" href="{_ICON}">',
            f"<style>{self._style}</style></head><body>",
            "<noscript>This chart needs JavaScript.</noscript>",
            f'<script type="application/json" id="scene">{data}</script>',
            *(f"<script>{script}</script>" for script in self._scripts),
            "</body></html>\n",
        ]
        return "\n".join(page)


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def _hash_source(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
