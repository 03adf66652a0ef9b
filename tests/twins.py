"""Slow, obvious versions of the kernels, written from their definitions."""

import math
from collections import Counter
from decimal import Decimal
from itertools import combinations, product

import numpy as np

from stk.lexicon.classes import load_classes
from stk.lexicon.tags import tag_kind, word_of
from stk.lexicon.wordnet import wordnet


class Node:
    def __init__(self, tree, tag="", depth=0):
        self.label = tree.label
        self.tag = tag
        self.depth = depth
        self.children = [Node(child, self.label, depth + 1) for child in tree.children]

    def walk(self):
        return [self, *(node for child in self.children for node in child.walk())]

    @property
    def production(self):
        return self.label, [child.label if child.children else None for child in self.children]


def equal_labels(a, b):
    return float(a.label == b.label)


def similarity(kernel):
    table = wordnet()
    classes = load_classes(kernel.classes)

    def senses(word):
        return {sense for lemma in table.lemmas(table.forms(*word), word[1]) for sense in table.senses[lemma]}

    def above(word):
        return {hypernym for sense in senses(word) for hypernym in table.hypernyms[sense]}

    def sim(a, b):
        found = [equal_labels(a, b)]
        x, y = (word_of(node.label, None if node.children else tag_kind(node.tag)) for node in (a, b))
        if x and y and "classes" in kernel.features:
            first, second = (classes.number(table.forms(*word), word[1]) for word in (x, y))
            found.append(kernel.kappa * (first is not None and first == second))
        if x and y and "wordnet" in kernel.features:
            found.append(kernel.alpha * bool(senses(x) & senses(y)))
            found.append(kernel.beta * bool(senses(x) & above(y) or above(x) & senses(y)))
        if x and y and kernel.vectors and x[0] in kernel.vectors and y[0] in kernel.vectors:
            u, v = kernel.vectors[x[0]], kernel.vectors[y[0]]
            cosine = np.dot(u, v) / math.hypot(*u) / math.hypot(*v)
            found.append(cosine * (cosine > kernel.min_cosine))
        return max(found)

    return sim


def semantic(a, b, lam, mu=1, sigma=1, gamma=1, leaf=0, sim=equal_labels):
    def delta(x, y):
        if not x.children and not y.children:
            return gamma * sim(x, y)
        if x.production != y.production:
            return 0
        pairs = zip(x.children, y.children, strict=True)
        return lam * math.prod((sigma if c.children else 0) + delta(c, d) for c, d in pairs)

    step = mu.sqrt() if isinstance(mu, Decimal) else math.sqrt(mu)
    return sum(
        step ** (x.depth + y.depth) * delta(x, y) * (1 if x.children else leaf)
        for x, y in product(Node(a).walk(), Node(b).walk())
    )


def partial(a, b, lam, mu, terminal, sim=equal_labels):
    """Every pair of child subsequences, one by one."""

    def delta(x, y):
        if not sim(x, y):
            return 0
        if not x.children and not y.children:
            return sim(x, y) * mu * lam**2 * terminal
        below = [[delta(c, d) for d in y.children] for c in x.children]
        total = lam**2
        for length in range(1, min(len(x.children), len(y.children)) + 1):
            for first, second in product(*(combinations(range(len(n.children)), length) for n in (x, y))):
                gaps = first[-1] - first[0] + second[-1] - second[0] - 2 * (length - 1)
                total += lam**gaps * math.prod(below[i][j] for i, j in zip(first, second, strict=True))
        return sim(x, y) * mu * total

    return sum(delta(x, y) for x, y in product(Node(a).walk(), Node(b).walk()))


def partial_by_recurrence(a, b, lam, mu):
    """The partial-tree kernel as the manual writes it, for nodes with too many children to list their subsequences."""

    def delta(x, y):
        if x.label != y.label:
            return 0
        total = lam**2
        p = [0] * (len(y.children) + 1)  # the row above, after a zero
        for c in x.children:
            r = 0
            next_p = [0]
            for j, d in enumerate(y.children):
                s = delta(c, d) * (1 + p[j])
                r = s + lam * r
                next_p.append(r + lam * p[j + 1])
                total += s
            p = next_p
        return mu * total

    return sum(delta(x, y) for x, y in product(Node(a).walk(), Node(b).walk()))


def raw(kernel, a, b):
    name = type(kernel).__name__
    k = kernel
    if name == "SemanticTreeKernel":
        return semantic(a, b, k.lam, k.mu, k.sigma, k.gamma, k.leaves, similarity(k))
    if name == "SmoothedPartialTreeKernel":
        return partial(a, b, k.lam, k.mu, k.terminal_factor, similarity(k))
    if name == "PartialTreeKernel":
        return partial(a, b, k.lam, k.mu, k.terminal_factor)
    return semantic(a, b, k.lam, sigma=name == "SubsetTreeKernel", leaf=k.lam * k.leaves)


def gram(kernel, rows, columns):
    own = {tree: raw(kernel, tree, tree) for tree in {*rows, *columns}} if kernel.normalize else {}

    def value(a, b):
        if not kernel.normalize:
            return raw(kernel, a, b)
        return raw(kernel, a, b) / math.sqrt(own[a] * own[b]) if own[a] and own[b] else float(a == b)

    return np.array([[value(a, b) for b in columns] for a in rows], float).reshape(len(rows), len(columns))


def fragments(tree, whole_subtrees=False):
    """How often each fragment occurs, by (fragment, its number of productions)."""

    def rooted(node):
        options = [
            [*([] if whole_subtrees else [(("cut", child.label), 0)]), *rooted(child)]
            if child.children
            else [(("word", child.label), 0)]
            for child in node.children
        ]
        return [((node.label, *(f for f, _ in chosen)), 1 + sum(n for _, n in chosen)) for chosen in product(*options)]

    return Counter(fragment for node in Node(tree).walk() if node.children for fragment in rooted(node))
