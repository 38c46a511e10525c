"""An import names an npm package or a URL, lacks its extension, or leaves the definition's folder.

A definition is only its own files. Copy the code in, and import it by a relative path that ends in `.js`
or `.ts`.

```js
import { percent } from "./lib/levels"; // write "./lib/levels.js"
```
"""

from collections.abc import Iterator

from onbar.checks.analysis.code import Code
from onbar.checks.finding import Finding, found_by_linker


def check(code: Code) -> Iterator[Finding]:
    return found_by_linker(code.subject.linked, "relative-import")
