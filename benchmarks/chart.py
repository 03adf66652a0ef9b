"""Draws the README's chart from the table of times in docs/benchmarks.md."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).parents[1] / "docs"
_TIME = r"([\d.]+) (m?s)"
# Corpus and kernel, stk's time, the peer's time, and its ratio.
_ROW = re.compile(rf"^\| (Questions|Sentences) \| (Subset|Partial) tree \| {_TIME} \| {_TIME} \| (\w+) \|", re.M)


def _seconds(number: str, unit: str) -> float:
    return float(number) / 1000 if unit == "ms" else float(number)


def main() -> None:
    """Write docs/pictures/speed.png."""
    rows = _ROW.findall((DOCS / "benchmarks.md").read_text(encoding="utf-8"))
    figure, axes = plt.subplots(figsize=(8, 3.2), layout="constrained")
    for place, (_, _, own, own_unit, peer, peer_unit, ratio) in enumerate(rows):
        peer_bar = axes.barh(place - 0.2, _seconds(peer, peer_unit), 0.38, color="#98a1b3")
        own_bar = axes.barh(place + 0.2, _seconds(own, own_unit), 0.38, color="#2878d2")
        axes.bar_label(peer_bar, [f"{peer} {peer_unit}"], padding=3)
        axes.bar_label(own_bar, [f"{own} {own_unit}, {ratio} faster"], padding=3)
    axes.set_yticks(range(len(rows)), [f"{kernel} tree, {corpus.lower()}" for corpus, kernel, *_ in rows])
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.set_xlabel("Seconds for the Gram matrix of 5,000 trees, on one thread")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend([peer_bar, own_bar], ["SVM-Light-TK 1.5", "stk"], frameon=False)
    figure.savefig(DOCS / "pictures" / "speed.png", dpi=110)


if __name__ == "__main__":
    main()
