"""The tools that change and read the chart state."""
