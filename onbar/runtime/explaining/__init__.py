"""Replays a definition to tell why it did what it did: one bar, the funnel, a probe, or the logs."""
