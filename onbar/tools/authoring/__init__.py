"""The tools that write and check one definition."""
