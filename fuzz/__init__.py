"""Fuzz targets. Each has `check(data)`, which raises on a finding, and `SEEDS`. The tests call them too."""
