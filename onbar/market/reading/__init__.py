"""From a file's bytes to bars: source, then formats, then a Table, then assemble."""
