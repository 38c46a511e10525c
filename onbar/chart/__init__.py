"""The chart state, its indicators, and what a model is told about a market."""
