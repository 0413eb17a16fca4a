"""The benchmark's figures as Markdown tables, and as a chart."""

import math
import random
import statistics

NAMES = {
    "coldcall": "coldcall",
    "coldcall, own token": "coldcall, with a token",
    "awslabs": "awslabs handler",
    "sdk": "Official SDK",
    "fastmcp": "FastMCP",
}
SESSIONS = "awslabs, sessions"
# Ours, the figure, and theirs.
RATIOS = {
    "Cold, no token": ("coldcall", "cold", "awslabs"),
    "Cold, token": ("coldcall, own token", "cold", "awslabs"),
    "The same, 20 ms away": ("coldcall, own token, far", "cold", "awslabs"),
    "Cold, an outside issuer's token": ("coldcall, token", "cold", "awslabs"),
    "The same with that issuer 20 ms away": ("coldcall, token, far", "cold", "awslabs"),
    "Cold, that issuer's key URL known": ("coldcall, key URL", "cold", "awslabs"),
    "The same with the key URL, 20 ms away": ("coldcall, key URL, far", "cold", "awslabs"),
    "Cold, token and a rate limit \\*": ("coldcall, limit", "cold", SESSIONS),
    "The same with the limit, 20 ms away \\*": ("coldcall, limit, far", "cold", f"{SESSIONS}, far"),
    "Cold, token and a question \\*": ("coldcall, question", "cold", SESSIONS),
    "Cold, `Auth=key` \\*": ("coldcall, key", "cold", SESSIONS),
    "Warm call, token": ("coldcall, own token", "call", "awslabs"),
    "Warm list, token": ("coldcall, own token", "list", "awslabs"),
    "Peak memory, token": ("coldcall, own token", "memory", "awslabs"),
}
UNITS = {"cold": (1e3, "ms"), "memory": (1 / 1024, "MB")}


def _table(heading, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [heading, ["---"] * len(heading), *rows])


def ratio_of(mine, theirs):
    """The geometric mean of each round's ratio, and its 95% interval by the bootstrap."""
    logs = [math.log(a / b) for a, b in zip(mine, theirs, strict=True)]
    draw = random.Random(0)
    means = [statistics.fmean(draw.choices(logs, k=len(logs))) for _ in range(4000)]
    low, *_, high = statistics.quantiles(means, n=40)
    return map(math.exp, (statistics.fmean(logs), low, high))


def _typical(samples, label, figure, count=200):
    scale, unit = UNITS.get(figure, (1e6, "µs"))
    return f"{statistics.median(samples[label, count, figure]) * scale:,.0f} {unit}"


def ratios(samples):
    rows = []
    for title, (ours, figure, theirs) in RATIOS.items():
        ratio, low, high = ratio_of(samples[ours, 200, figure], samples[theirs, 200, figure])
        typical = [_typical(samples, label, figure) for label in (ours, theirs)]
        rows.append([title, *typical, f"{ratio:.2f}", f"{low:.2f} to {high:.2f}"])
    return _table(["200 tools", "coldcall", "awslabs handler", "Ratio", "95% interval"], rows)


def times(samples, counts):
    heading = ["", *(f"Cold, {count:,}" for count in counts), "Warm call", "Warm list", "Memory"]
    rows = [
        [
            name,
            *(_typical(samples, label, "cold", count) for count in counts),
            *(_typical(samples, label, figure) for figure in ("call", "list", "memory")),
        ]
        for label, name in NAMES.items()
    ]
    typed = _typical(samples, "coldcall, typed", "cold")
    fresh = _typical(samples, "coldcall, own token", "new token")
    return (
        f"{_table(heading, rows)}\n\nA cold call with a dataclass, an enum and a date takes "
        f"{typed}. A warm call with a token that is new to the instance takes {fresh}."
    )


def chart(samples):
    times = {
        name: statistics.median(samples[label, 200, "cold"]) * 1e3 for label, name in NAMES.items()
    }
    parts = [
        '<text x="16" y="26" font-weight="bold">Cold start with 200 tools (not on Lambda)</text>'
    ]
    for row, (name, time) in enumerate(times.items()):
        y, width = 44 + row * 28, time / max(times.values()) * 400
        colour = "#1a7f64" if name.startswith("coldcall") else "#8c959f"
        parts += [
            f'<text x="180" y="{y + 15}" text-anchor="end">{name}</text>',
            f'<rect x="190" y="{y}" width="{width:.0f}" height="20" fill="{colour}"/>',
            f'<text x="{196 + width:.0f}" y="{y + 15}">{time:,.0f} ms</text>',
        ]
    opening = '<svg xmlns="http://www.w3.org/2000/svg" width="680" height="196" '
    opening += (
        'font-family="sans-serif" font-size="14">\n<rect width="680" height="196" fill="#fff"/>'
    )
    return "\n".join([opening, *parts, "</svg>\n"])
