"""Trains the stanza constituency model. It reads lower-cased words and their tags."""

import math
import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import torch
from stanza.models import constituency_parser
from stanza.models.common.pretrain import Pretrain
from stanza.models.common.vocab import UNK_ID
from stanza.models.constituency.lstm_model import LSTMModel
from stanza.models.constituency.parse_transitions import Transition, TransitionScheme
from stanza.models.constituency.parse_tree import Tree
from stanza.models.constituency.trainer import Trainer
from stanza.models.constituency.transition_sequence import all_transitions, build_sequence
from stanza.models.constituency.utils import get_open_nodes

from .brackets import bracket_f1
from .teacher_forcing import gold_scores, transition_ids
from .treebanks import TaggedSentence, Treebanks, tagged

SETTINGS = (
    "--lang en --shorthand en_compact --no_multistage --no_checkpoint --transition_scheme in_order "
    "--hidden_size 128 --delta_embedding_dim 32 --tag_embedding_dim 32 --transition_hidden_size 32 "
    "--word_dropout 0.25 --predict_dropout 0.15 --lstm_input_dropout 0.1 --lstm_layer_dropout 0.1 "
    "--lstm_forget_init 1"
)
LONGEST_SENTENCE = 50
WORDS_PER_BATCH = 500
LEARNING_RATE = 0.004
_CONFUSED = {
    "NNP": ["NN", "JJ"],
    "NNPS": ["NNS", "NNP"],
    "NN": ["NNP", "JJ"],
    "JJ": ["NN", "NNP"],
    "NNS": ["NNP", "NN"],
    "VBD": ["VBN"],
    "VBN": ["VBD", "JJ"],
    "VB": ["NN", "VBP"],
}

Example = tuple[TaggedSentence, list[Transition]]


def _lowered(tree: Tree) -> TaggedSentence:
    return [(word.lower(), tag) for word, tag in tagged(tree)]


def _example(tree: Tree) -> Example:
    return _lowered(tree), build_sequence(tree, TransitionScheme.IN_ORDER)


def without_final_mark(tree: Tree) -> Tree:
    *children, last = tree.children[0].children
    if last.label != "." or not children:
        return tree
    return Tree(tree.label, Tree(tree.children[0].label, children))


def _new_model(trees: list[Tree], vectors: Path) -> LSTMModel:
    args = constituency_parser.parse_args(SETTINGS.split())
    args.update(wordvec_pretrain_file=vectors.name, device="cpu", retag_package="default", retag_method="xpos")
    counts = Counter(word for tree in trees for word, _ in _lowered(tree))
    model = LSTMModel(
        pt=Pretrain(str(vectors)),
        forward_charlm=None,
        backward_charlm=None,
        bert_model=None,
        bert_tokenizer=None,
        force_bert_saved=False,
        peft_name=None,
        transitions=all_transitions([_example(tree)[1] for tree in trees]),
        constituents=Tree.get_unique_constituent_labels(trees),
        tags=Tree.get_unique_tags(trees),
        words=[word for word, count in counts.items() if count >= 4],
        rare_words=[],
        root_labels=("ROOT",),
        constituent_opens=get_open_nodes(trees, TransitionScheme.IN_ORDER),
        unary_limit=4,
        args=args,
    )
    return model.float()


class _TagNoise:
    """Makes the mistakes that a tagger would: another tag of the same word, or a wrong kind of noun."""

    def __init__(self, trees: list[Tree]) -> None:
        self._seen: dict[str, list[str]] = defaultdict(list)
        for tree in trees:
            for word, tag in _lowered(tree):
                self._seen[word].append(tag)

    def __call__(self, word: str, tag: str) -> str:
        draw = random.random()
        if draw < 0.25:
            return random.choice(self._seen[word])
        if draw < 0.33 and len(self._seen[word]) < 50:
            return random.choice(_CONFUSED.get(tag, [tag]))
        return tag


def _batches(examples: list[Example]) -> Iterator[list[Example]]:
    """Sentences of one length go together, so that no padding is needed."""
    by_length = defaultdict(list)
    for example in random.sample(examples, len(examples)):
        by_length[len(example[0])].append(example)
    for length, group in by_length.items():
        count = math.ceil(len(group) * length / WORDS_PER_BATCH)
        yield from (group[offset::count] for offset in range(count))


def _scores(model: LSTMModel, batch: list[Example]) -> torch.Tensor:
    ids = torch.tensor(
        [
            [
                (model.emb_vocab.unit2id(word), model.delta_word_map.get(word, UNK_ID), model.tag_map.get(tag, UNK_ID))
                for word, tag in sentence
            ]
            for sentence, _ in batch
        ]
    ).permute(2, 1, 0)
    if model.training:
        ids[:2, torch.rand(ids.shape[1:]) < 0.03] = UNK_ID
        ids[1, torch.rand(ids.shape[1:]) < 0.05] = UNK_ID
    return gold_scores(model, ids[0], ids[1], ids[2], [sequence for _, sequence in batch])


def _check_against_stanza(model: LSTMModel, tree: Tree) -> None:
    """Fail at once if stanza's network is no longer the one that `gold_scores` computes."""
    model.eval()
    example = _example(tree)
    sentence, sequence = example
    states = model.initial_state_from_words([sentence])
    expected = []
    for transition in sequence:
        expected.append(model(states))
        states = model.bulk_apply(states, [transition])
    torch.testing.assert_close(_scores(model, [example, example])[len(sequence) :], torch.cat(expected))


def _save(model: LSTMModel, path: Path) -> None:
    Trainer(model).save(str(path), save_optimizer=False)
    checkpoint = torch.load(path, weights_only=True)
    weights = checkpoint["params"]["model"]
    weights.update({name: value.half() for name, value in weights.items() if value.is_floating_point()})
    torch.save(checkpoint, path)


def train(treebanks: Treebanks, vectors: Path, path: Path, epochs: int) -> None:
    def usable(trees: list[Tree]) -> list[Tree]:
        return [t for t in trees if len(t.children) == 1 and 1 < len(t) <= LONGEST_SENTENCE]

    questions = usable(treebanks.questions["train"])
    masc = usable(treebanks.masc["train"])
    gum = usable(treebanks.gum)
    model = _new_model(questions + masc + gum, vectors)
    noise = _TagNoise(questions + masc + gum)
    _check_against_stanza(model, questions[0])
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, betas=(0.9, 0.98), weight_decay=0.05, fused=True)

    for epoch in range(epochs):
        started = time.process_time()
        examples = []
        # Questions are the main job, and GUM's trees are automatic.
        for tree in questions * 2 + random.sample(masc, len(masc) * 2 // 3) + random.sample(gum, len(gum) // 2):
            sentence, sequence = _example(without_final_mark(tree) if random.random() < 0.3 else tree)
            examples.append(([(word, noise(word, tag)) for word, tag in sentence], sequence))
        batches = list(_batches(examples))
        random.shuffle(batches)
        model.train()
        for step, batch in enumerate(batches):
            progress = (epoch + step / len(batches)) / epochs
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(progress * 50 + 0.01, 1, (1 - progress) * 1.4)
            gold = transition_ids(model, [sequence for _, sequence in batch])
            loss = torch.nn.functional.cross_entropy(_scores(model, batch), gold, reduction="sum")
            optimizer.zero_grad()
            (loss / WORDS_PER_BATCH).backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
        scores = [
            f"{name} {bracket_f1(trees, model.parse_tagged_words([_lowered(t) for t in trees], 200)):.1f}"
            for name, trees in (("questions", treebanks.questions["dev"]), ("MASC", treebanks.masc["dev"]))
        ]
        print(f"epoch {epoch + 1}, {time.process_time() - started:.0f} s, dev F1 from gold tags:", *scores, flush=True)
        _save(model, path)
