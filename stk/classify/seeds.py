"""Proposes seeds for semantic classes from labelled English questions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from stk.learning.labels import is_label_list
from stk.parsing.analysis import Analysis
from stk.parsing.focus import find_focus
from stk.parsing.lemmas import base_form
from stk.utils.errors import argument

_AGREEMENT = 0.75  # the share of a noun's questions that must have one label


def _telling_noun(analysis: Analysis) -> str | None:
    """The common noun that heads a question, if it tells what the answer is."""
    words = [word.lower() for word in analysis.words]
    tags = analysis.tags
    cue, head, _, end = find_focus(words, tags)
    if head is None or tags[head] not in ("NN", "NNS") or not cue.startswith(("wh", "name")):
        return None
    is_last = set(tags[end:]) <= {".", "''"}
    is_definite = not {"the", "'s"}.isdisjoint(words[2:head])
    if cue == "what be" and is_last and not is_definite:
        return None  # "What is a quasar?" asks for a definition whatever its noun is
    return base_form(words[head], tags[head])


def propose_seeds(analyses: Sequence[Analysis], labels: Sequence[Any]) -> dict[str, list[str]]:
    """For each label, the common nouns that head its questions and few others."""
    votes = defaultdict[str, Counter[str]](Counter)
    for analysis, label in zip(analyses, labels, strict=True):
        noun = _telling_noun(analysis)
        own_labels = label if is_label_list(label) else [label]
        if noun is not None and own_labels:
            votes[noun].update(map(str, own_labels))
    seeds = defaultdict(list)
    for noun, counts in sorted(votes.items()):
        label, count = counts.most_common(1)[0]
        if count >= _AGREEMENT * counts.total():
            seeds[label].append(noun)
    if not seeds:
        raise ValueError(
            f"no question has a head noun, as 'Which river is longest?' has; give seeds with {argument('seed')} instead"
        )
    return dict(sorted(seeds.items()))
