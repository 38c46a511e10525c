"""A run on a chart, as one HTML file. The builder draws with the same scenes and scripts."""

from onbar.chart.page.offline import render_html, render_inline

__all__ = ["render_html", "render_inline"]
