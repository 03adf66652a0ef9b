"""Random trees and kernels. Labels are few, so that trees match often, and serve as tags, phrases and words alike."""

from hypothesis import strategies as st

import stk
from stk import Tree

TAGS = ["NP", "NN", "NNS", "VBD", "LEX##dog::n", "LEX##cat::n"]
WORDS = ["dog", "Dogs", "cat", "canine", "car", "automobile", "city", "cities", "was", "is", "NN", "LEX##car::n"]
VECTORS = {"dog": [1, 0.2, 0], "cat": [0.9, 0.5, 0.1], "car": [0, 1, 1], "city": [-1, 0.1, 0.3], "is": [0.3, 1, 0.8]}


def trees(leaves=8):
    words = st.sampled_from(WORDS).map(Tree)
    tagged = st.builds(Tree, st.sampled_from(TAGS[1:4]), st.lists(words, min_size=1, max_size=1))
    return st.recursive(
        tagged | words,
        lambda below: st.builds(Tree, st.sampled_from(TAGS), st.lists(below, min_size=1, max_size=4)),
        max_leaves=leaves,
    )


def random_trees(random, count, depth=3):
    """Enough like trees to fill the index's large groups."""

    def grow(depth):
        if depth == 0 or random.random() < 0.3:
            return Tree(random.choice(TAGS[1:3]), [random.choice(WORDS)])
        return Tree(random.choice(["NP", "NP", TAGS[4]]), [grow(depth - 1) for _ in range(random.choice([1, 2, 2, 3]))])

    return [Tree("ROOT", [grow(depth)]) for _ in range(count)]


decay = st.floats(0.05, 1.5)
share = st.sampled_from([0, 1]) | st.floats(0.01, 1)
similar = {
    "alpha": share,
    "beta": share,
    "kappa": share,
    "features": st.sampled_from([(), ("classes",), ("wordnet",), ("classes", "wordnet")]),
    "classes": st.sampled_from([None, {"mixed": ["dog", "car", "be"], "other": ["# pos: noun", "cat", "city"]}]),
    "vectors": st.sampled_from([None, VECTORS]),
    "min_cosine": st.sampled_from([0, 0.5]),
}
partial = {"lam": decay, "mu": decay, "terminal_factor": st.sampled_from([0, 1, 0.3, 2]), "normalize": st.booleans()}
exact = {"lam": decay, "leaves": st.booleans(), "normalize": st.booleans()}
KERNELS = {
    "subset": st.builds(stk.SubsetTreeKernel, **exact),
    "subtree": st.builds(stk.SubtreeKernel, **exact),
    "semantic": st.builds(stk.SemanticTreeKernel, mu=decay, sigma=share, gamma=decay, **exact, **similar),
    "partial": st.builds(stk.PartialTreeKernel, **partial),
    "smoothed": st.builds(stk.SmoothedPartialTreeKernel, **partial, **similar),
}
DEFAULT_KERNELS = [
    stk.SubsetTreeKernel(),
    stk.SubtreeKernel(),
    stk.SemanticTreeKernel(),
    stk.PartialTreeKernel(),
    stk.SmoothedPartialTreeKernel(),
]
