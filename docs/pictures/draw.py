"""Draws the trees of docs/examples.md: `python docs/pictures/draw.py`."""

from pathlib import Path

import stk

FOLDER = Path(__file__).parent
BACKGROUND = '<rect width="100%" height="100%" fill="white" />'  # so that a dark page does not hide the lines


def draw(name: str, tree: stk.Tree) -> None:
    drawing = tree._repr_svg_() or ""
    (FOLDER / f"{name}.svg").write_text(drawing.replace(">", f">{BACKGROUND}", 1), encoding="utf-8")


if __name__ == "__main__":
    builder = stk.PathEnclosedTrees(sequence=False, hypernyms=False)
    (relation,) = builder.transform(["Last night the <e1>fire</e1> came from a <e2>spark</e2>."])
    draw("relation", relation)
    ((question, answer),) = stk.RelationalTrees().transform([("Who wrote Emma?", "Jane Austen wrote Emma.")])
    draw("question", question)
    draw("answer", answer)
