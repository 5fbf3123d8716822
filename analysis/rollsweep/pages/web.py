"""The frame of every page, and arrays in a form that its scripts can read."""

import base64
import json
from collections.abc import Sequence
from html import escape
from importlib import resources
from typing import Any

import numpy as np

from ..reading.variables import Array

# The browser itself then refuses any request. Plotly's WebGL code compiles functions from text.
POLICY = ("default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; "
          "style-src 'unsafe-inline'; img-src data: blob:")


def asset(name: str, package: str = "rollsweep.pages") -> str:
    return resources.files(package).joinpath(name).read_text(encoding="utf-8")


def packed(values: Array, dtype: str) -> str:
    """An array for `unpack` in page.js."""
    return base64.b64encode(np.asarray(values, dtype).tobytes()).decode()


def listed(values: Array) -> Any:
    """Nested lists for JSON, which has no NaN or infinity."""
    return np.where(np.isfinite(values), values.astype(object), np.array(None)).tolist()


def page(title: str, body: str, data: Any, scripts: Sequence[str]) -> str:
    """`body` is HTML and `scripts` are code. `title` and `data` may hold any text; scripts see the
    latter as DATA."""
    from plotly.offline import get_plotlyjs

    payload = json.dumps(data, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")
    code = "\n".join([asset("page.js"), *scripts])
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{escape(title)}</title>
<style>{asset("page.css")}</style>
</head>
<body>
<h1>{escape(title)}</h1>
{body}
<script type="application/json" id="data">{payload}</script>
<script>{get_plotlyjs()}</script>
<script>{code}</script>
</body>
</html>
"""
