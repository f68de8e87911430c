"""Data and options for the Chart.js that Unfold bundles."""

import json
from collections.abc import Mapping, Sequence
from datetime import date
from typing import SupportsFloat

SERIES_COLORS = ["#0d9488", "#f59e0b"]
TEXT_COLOR = "#757e8e"  # The contrast ratio is about 4:1 in both light mode and dark mode.


def build_bar_chart(
    labels: Sequence[str], series: Mapping[str, Sequence[SupportsFloat]], *, x_title: str, y_title: str
) -> dict[str, str]:
    """Return the `chart` variable of `parts/chart.html`. `x_title` and `y_title` are the titles of the axes."""
    datasets = [
        {
            "label": name,
            "data": list(map(float, values)),
            "backgroundColor": color,
            "borderRadius": 2,
            "maxBarThickness": 36,
        }
        for (name, values), color in zip(series.items(), SERIES_COLORS, strict=False)
    ]
    legend = {"display": len(series) > 1, "align": "end", "labels": {"color": TEXT_COLOR, "boxWidth": 12}}
    options = {
        "animation": False,
        "maintainAspectRatio": False,
        "plugins": {"legend": legend},
        "scales": {"x": _build_axis(x_title, show_grid=False), "y": _build_axis(y_title, show_grid=True)},
    }
    return {"data": json.dumps({"labels": list(labels), "datasets": datasets}), "options": json.dumps(options)}


def build_daily_chart(amounts_by_date: Mapping[date, SupportsFloat], series_name: str) -> dict[str, str]:
    """Return a bar chart with one bar for each date."""
    labels = [f"{day.day} {day:%b}" for day in amounts_by_date]
    return build_bar_chart(
        labels, {series_name: list(amounts_by_date.values())}, x_title="", y_title=f"{series_name} per day"
    )


def _build_axis(title: str, *, show_grid: bool) -> dict[str, object]:
    return {
        "title": {"display": bool(title), "text": title, "color": TEXT_COLOR},
        "ticks": {"color": TEXT_COLOR, "maxRotation": 0, "autoSkipPadding": 12},
        "grid": {"display": show_grid},
    }
