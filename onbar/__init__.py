"""A runtime for untrusted trading definitions."""
