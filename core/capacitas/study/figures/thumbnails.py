"""Small pictures of a column, as SVG: a page shows dozens, which would be slow with Plotly."""

from capacitas.study.figures.style import BLUE, GREY, ORANGE
from capacitas.study.profiles import Profile

WIDTH, HEIGHT = 120, 36


def _svg(body: str) -> str:
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}">{body}</svg>'


def values_picture(profile: Profile) -> str:
    """A histogram. A bar with any rows at all can be seen."""
    step, tallest = WIDTH / len(profile.bars), max(profile.bars)
    width = min(step - 1.5, 26)
    heights = (max(HEIGHT * share / tallest, 1.5) if share > 0 else 0 for share in profile.bars)
    return _svg(
        "".join(
            f'<rect x="{(i + 0.5) * step - width / 2:.1f}" y="{HEIGHT - height:.1f}" '
            f'width="{width:.1f}" height="{height:.1f}" rx="1" fill="{BLUE}"/>'
            for i, height in enumerate(heights)
        )
    )


def trend_picture(profile: Profile) -> str:
    """Grades along the values. Every column has the same scale, with the average dashed."""
    points = [
        (3 + (WIDTH - 6) * x, HEIGHT / 2 - (HEIGHT - 6) * max(-0.5, min(0.5, 1.25 * (y - 0.5))))
        for x, y in profile.trend
    ]
    line = " ".join(f"{x:.1f},{y:.1f}" for x, y in points) if profile.is_ordered else ""
    return _svg(
        f'<path d="M0 {HEIGHT / 2}H{WIDTH}" stroke="{GREY}" stroke-dasharray="2 3" opacity=".7"/>'
        f'<polyline points="{line}" fill="none" stroke="{ORANGE}" stroke-width="1.8"/>'
        + "".join(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="2.3" fill="{ORANGE}"/>' for x, y in points)
    )
