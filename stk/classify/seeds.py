"""Proposes seeds for semantic classes from labelled English questions."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from stk.classify.heads import base_form, find_focus
from stk.parsing.analysis import Analysis

_AGREEMENT = 0.75


def propose_seeds(analyses: Sequence[Analysis], labels: Sequence[str]) -> dict[str, list[str]]:
    """For each label, the common nouns that head its questions and few others."""
    votes = defaultdict[str, Counter[str]](Counter)
    for analysis, label in zip(analyses, labels, strict=True):
        words = [word.lower() for word in analysis.words]
        tags = analysis.tags
        cue, head, _, end = find_focus(words, tags)
        if head is None or tags[head] not in ("NN", "NNS") or not cue.startswith(("wh", "name")):
            continue
        # "What is a quasar?" asks for a definition whatever its noun is.
        if not (cue == "what be" and set(tags[end:]) <= {".", "''"} and not {"the", "'s"} & set(words[2:head])):
            votes[base_form(words[head], tags[head])][label] += 1
    seeds = defaultdict(list)
    for word, counts in sorted(votes.items()):
        label, count = counts.most_common(1)[0]
        if count >= _AGREEMENT * counts.total():
            seeds[label].append(word)
    if not seeds:
        raise ValueError(
            "no question has a head noun, as 'Which river is longest?' has; give seeds with --seed instead"
        )
    return dict(sorted(seeds.items()))
