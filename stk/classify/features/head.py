"""What an English question asks about: its question word, its main verb and its head noun."""

from collections.abc import Iterator
from functools import lru_cache

from stk.classify.features.base import Questions, SetFeature
from stk.lexicon.classes import WordClasses
from stk.lexicon.tags import tag_kind
from stk.lexicon.wordnet import wordnet
from stk.parsing.focus import AUXILIARIES, find_focus
from stk.parsing.lemmas import base_form

_SENSES = 2  # of the head, whose hypernyms count


@lru_cache(maxsize=10_000)
def _hypernyms(word: str, tag: str) -> tuple[str, ...]:
    """The word's commonest senses and every sense above them."""
    table = wordnet()
    lemmas = table.lemmas([base_form(word, tag)], tag_kind(tag))
    senses = [sense for lemma in lemmas for sense in table.senses[lemma][:_SENSES]]
    return tuple(f"sense {sense}" for sense in table.ancestors(senses))


def _main_verb(words: list[str], tags: list[str]) -> str | None:
    for word, tag in zip(words, tags, strict=True):
        if tag.startswith("VB") and word not in AUXILIARIES:
            return base_form(word, tag)
    return None


def head_features(words: list[str], tags: list[str], classes: WordClasses | None) -> list[str]:
    """The question word, main verb and head noun, the head's class and hypernyms, and what follows the head."""
    cue, head, passed, end = find_focus(words, tags)
    features = [f"cue {cue}", f"asks {cue.split()[0]}", *(f"via {noun}" for noun in passed)]
    verb = _main_verb(words, tags)
    if verb is not None:
        features.append(f"verb {verb}")
    if head is None:
        if verb is not None:
            features.append(f"{cue} {verb}")
        last_word = words[-1] if words else ""
        return [*features, f"{cue} ... {last_word}"]

    noun = words[head]
    tag = tags[head]
    article = next((word[0] for word in words[:head] if word in ("a", "an", "the")), "")
    next_tag = tags[end] if end < len(words) else "end"
    features.append(f"head {base_form(noun, tag)}")
    features.append(f"{cue} {tag[:3]} {next_tag}")
    features.append(f"{cue} {article} {next_tag} {bool(passed)}")
    if classes:
        kind = tag_kind(tag)
        number = classes.number(wordnet().forms(noun, kind), kind)
        if number is not None:
            features += [f"class {number}", f"class {number} {cue} {next_tag == 'end'}"]
    return [*features, *_hypernyms(noun, tag)]


class HeadWords(SetFeature):
    """The set of the question word, the main verb, the head noun, and the head's class and WordNet hypernyms."""

    first_weight = 0.6
    needs_parse = True
    needs_english = True
    needs_penn_tags = True

    def members(self, questions: Questions) -> Iterator[list[str]]:
        """Each question's head features."""
        for words, tags in questions.tagged:
            yield head_features(words, tags, questions.settings.word_classes)
