"""What the source shows about a definition, for the lint rules. Nothing here runs the author's code."""
