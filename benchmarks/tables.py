"""Timing, and Markdown tables as the docs quote them."""

import timeit


def fastest(work, tries=3):
    return min(timeit.repeat(work, number=1, repeat=tries))


def print_table(title, header, rows):
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |", flush=True)


def seconds(value):
    return f"{value:.3g} s" if value >= 0.01 else f"{value * 1000:.{2 + (value < 1e-4)}f} ms"


def beside(ours, peer):
    """Our time, and how many times faster than the peer's it is."""
    if ours > peer:
        return f"{seconds(ours)}, {ours / peer:.1f}x slower"
    return f"{seconds(ours)}, {peer / ours:.1f}x faster"
