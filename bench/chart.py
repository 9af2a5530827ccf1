"""A bar for each model's ratio, on a logarithmic axis, as SVG."""

import math
from html import escape

ROW, LEFT, OCTAVE = 18, 330, 80


def bar_chart(ratios: dict[str, float]) -> str:
    height = ROW * (len(ratios) + 2)
    octaves = max(math.ceil(math.log2(max(ratios.values()))), 1)
    width = LEFT + OCTAVE * octaves + 50
    parts = [f'<rect width="{width}" height="{height}" fill="white"/>']
    for octave in range(octaves + 1):
        x = LEFT + octave * OCTAVE
        parts.append(f'<path d="M{x} {ROW}V{height}" stroke="#ccc"/>')
        parts.append(f'<text x="{x}" y="13" text-anchor="middle">{2**octave}x</text>')
    for row, (name, ratio) in enumerate(ratios.items(), start=1):
        y, length = row * ROW + 4, OCTAVE * math.log2(ratio)
        colour = "#2b7a9b" if ratio >= 1 else "#c0392b"
        parts += [
            f'<text x="8" y="{y + 11}">{escape(name)}</text>',
            f'<path d="M{LEFT} {y}h{length:.0f}v13H{LEFT}" fill="{colour}"/>',
            f'<text x="{LEFT + max(length, 0) + 4:.0f}" y="{y + 11}">{ratio:.2f}</text>',
        ]
    header = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">'
    return "\n".join([header, '<g font-family="sans-serif" font-size="12">', *parts, "</g></svg>\n"])
