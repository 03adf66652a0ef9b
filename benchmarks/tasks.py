"""Relation extraction on SemEval-2010 Task 8, and answer selection on TrecQA, each beside a plain baseline."""

import argparse
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import stk
from benchmarks.measuring import header, row
from examples import answers, relations
from stk.lexicon.tags import NOUN
from stk.lexicon.wordnet import wordnet
from stk.parsing.mentions import marked_text
from stk.text.subwords import subword_vectors

Classify = Callable[[list[str], list[str], list[str]], Any]
Pairs = list[tuple[str, str]]


def official_f1(gold: list[str], predicted: list[str]) -> float:
    """Task 8's macro F1 over the nine relations, in which a wrong direction is an error."""
    is_right = np.array(gold) == np.array(predicted)
    scores = []
    for relation in {label.partition("(")[0] for label in gold} - {"Other"}:
        in_gold = np.char.startswith(gold, relation)
        in_predicted = np.char.startswith(predicted, relation)
        scores.append(2 * (is_right & in_gold).sum() / (in_gold.sum() + in_predicted.sum()))
    return float(np.mean(scores))


def span_words(sentence: str) -> list[str]:
    """The words of each span, and the words and pairs of words between them."""
    first, between, second = (part.lower().split() for part in marked_text(sentence).parts())
    pairs = map(" ".join, zip(["E1", *between], [*between, "E2"], strict=True))
    return [*(f"E1={word}" for word in first), *(f"E2={word}" for word in second), *between, *pairs]


def hypernyms(sentence: str) -> list[str]:
    """The two commonest WordNet senses of each span's last word, and all senses above them."""
    first, _, second = marked_text(sentence).parts()
    table = wordnet()
    found = []
    for name, span in (("E1", first), ("E2", second)):
        lemmas = table.lemmas(table.forms(span.split()[-1], NOUN), NOUN)
        senses = [sense for lemma in lemmas[:1] for sense in table.senses[lemma][:2]]
        found += [f"{name}={sense}" for sense in table.ancestors(senses)]
    return found


def by_tfidf(sentences: list[str], labels: list[str], new_sentences: list[str]) -> Any:
    model = make_pipeline(TfidfVectorizer(analyzer=span_words), LinearSVC())
    return model.fit(sentences, labels).predict(new_sentences)


def by_subtree_alone(sentences: list[str], labels: list[str], new_sentences: list[str]) -> Any:
    model = make_pipeline(stk.PathEnclosedTrees(sequence=False, hypernyms=False), stk.TreeKernelSVC())
    return model.fit(sentences, labels).predict(new_sentences)


def by_learnt_weights(sentences: list[str], labels: list[str], new_sentences: list[str]) -> Any:
    """The tree, two bags of features, and the subword vectors of the spans, the words between and the sentence."""
    bags = [TfidfVectorizer(analyzer=analyzer).fit(sentences) for analyzer in (span_words, hypernyms)]

    def columns(texts: list[str]) -> list[tuple[Any, ...]]:
        marked = [marked_text(text) for text in texts]
        firsts, betweens, seconds = zip(*(example.parts() for example in marked), strict=True)
        wholes = [str(example.text) for example in marked]
        vectors = [subword_vectors(part) for part in (firsts, seconds, betweens, wholes)]
        trees = stk.PathEnclosedTrees().fit_transform(texts)
        return list(zip(trees, *(bag.transform(texts) for bag in bags), *vectors, strict=True))

    tree = stk.SemanticTreeKernel().on(0)
    words, senses = (stk.VectorKernel().on(column) for column in (1, 2))
    first, second, between, whole = (stk.VectorKernel("rbf", gamma=0.5).on(column) for column in (3, 4, 5, 6))
    kernel = tree + words + senses + first + second + between + whole + first * second * between + senses * between
    model = stk.TreeKernelSVC(kernel, learn_weights=True).fit(columns(sentences), labels)
    return model.predict(columns(new_sentences))


def read_relations(path: Path) -> tuple[list[str], list[str]]:
    examples = stk.read_examples(path)
    return examples.inputs, examples.labels


def report_relations(folder: Path, part: str) -> None:
    sentences, labels = read_relations(folder / "TRAIN_FILE.TXT")
    if part == "test":
        new_sentences, gold = read_relations(folder / "TEST_FILE_FULL.TXT")
    else:
        sentences, new_sentences, labels, gold = train_test_split(sentences, labels, test_size=3000, random_state=0)
    systems: dict[str, Classify] = {
        "TF-IDF of the spans and the words between, linear SVM": by_tfidf,
        "`PathEnclosedTrees(sequence=False, hypernyms=False)` and `TreeKernelSVC()`": by_subtree_alone,
        "`PathEnclosedTrees()` and `TreeKernelSVC()`": relations.classify,
        "With TF-IDF, hypernyms, subword vectors and learnt weights": by_learnt_weights,
    }
    header(f"SemEval-2010 Task 8, {part}", "Official F1")
    for name, classify in systems.items():
        row(name, f"{100 * official_f1(gold, list(classify(sentences, labels, new_sentences))):.1f}")


def clean_questions(pairs: Pairs, labels: list[bool]) -> tuple[Pairs, list[bool]]:
    """The pairs of the questions that have both right and wrong answers."""
    seen = defaultdict(set)
    for (question, _), label in zip(pairs, labels, strict=True):
        seen[question].add(label)
    kept = [position for position, (question, _) in enumerate(pairs) if len(seen[question]) == 2]
    return [pairs[position] for position in kept], [labels[position] for position in kept]


def by_overlap(pairs: Pairs, labels: list[bool], new_pairs: Pairs) -> Any:
    """The sum of the IDFs of the words that the two texts share."""
    words = TfidfVectorizer(binary=True, norm=None, stop_words="english")
    words.fit([sentence for _, sentence in pairs + new_pairs])
    questions, sentences = (words.transform(texts) for texts in zip(*new_pairs, strict=True))
    return np.asarray(questions.multiply(sentences > 0).sum(axis=1)).ravel()


def by_default_svc(pairs: Pairs, labels: list[bool], new_pairs: Pairs) -> Any:
    model = make_pipeline(stk.RelationalTrees(), stk.TreeKernelSVC(stk.PairKernel(stk.SubsetTreeKernel())))
    return model.fit(pairs, labels).decision_function(new_pairs)


def report_answers(folder: Path, part: str) -> None:
    pairs, labels = answers.read_answers(folder / "trecqa-train.csv")
    new_pairs, gold = clean_questions(*answers.read_answers(folder / f"trecqa-{part}.csv"))
    systems = {
        "Shared words, weighted by IDF": by_overlap,
        "`RelationalTrees()` and the subset-tree kernel, default C": by_default_svc,
        "The same with `C=0.3`": answers.score,
    }
    header(f"TrecQA, clean {part}", "MAP", "MRR")
    for name, score in systems.items():
        scores = score(pairs, labels, new_pairs)
        measures = stk.ranking_scores([question for question, _ in new_pairs], gold, scores, cutoff=None)
        row(name, *(f"{100 * measures[measure]:.1f}" for measure in ("MAP", "MRR")))


def main() -> None:
    options = argparse.ArgumentParser(prog="python -m benchmarks.tasks", description=__doc__)
    options.add_argument("data", type=Path, help="the folder that holds relations/ and answers/")
    options.add_argument("--tasks", nargs="+", choices=["relations", "answers"], default=["relations", "answers"])
    options.add_argument("--part", choices=["dev", "test"], default="test")
    args = options.parse_args()
    if "relations" in args.tasks:
        report_relations(args.data / "relations", args.part)
    if "answers" in args.tasks:
        report_answers(args.data / "answers", args.part)


if __name__ == "__main__":
    main()
