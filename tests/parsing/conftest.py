import pytest

# Words, tags, heads and relations, in the labels of the German TIGER treebank. The last has Universal Dependencies'.
GERMAN = [
    ("Wer ist Anna ?", "PWS VAFIN NE $.", [1, 1, 1, 1], "pd ROOT sb punct"),
    ("Wo liegt Bonn ?", "PWAV VVFIN NE $.", [1, 1, 1, 1], "mo ROOT sb punct"),
    (
        "Das Feuer kam heute von einem Funken .",
        "ART NN VVFIN ADV APPR ART NN $.",
        [1, 2, 2, 2, 6, 6, 2, 2],
        "det nsubj ROOT advmod case det obl punct",
    ),
]


@pytest.fixture(scope="session")
def german_pipeline(tmp_path_factory):
    """The name of a real spaCy pipeline that knows three sentences, one person and one place."""
    import spacy
    from spacy.training import Example

    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("de")
    encoder = {"width": 32, "depth": 1, "embed_size": 100, "window_size": 1, "maxout_pieces": 2}
    encoder |= {"@architectures": "spacy.HashEmbedCNN.v2", "subword_features": True, "pretrained_vectors": None}
    nlp.add_pipe("tagger", config={"model": {"tok2vec": encoder}})
    nlp.add_pipe("parser", config={"min_action_freq": 1, "model": {"tok2vec": encoder}})
    examples = [
        Example.from_dict(nlp.make_doc(text), {"tags": tags.split(), "heads": heads, "deps": relations.split()})
        for text, tags, heads, relations in GERMAN
    ]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.01
    for _ in range(30):
        nlp.update(examples, sgd=optimizer)
    names = [{"label": "PER", "pattern": "Anna"}, {"label": "placeName", "pattern": "Bonn"}]
    nlp.add_pipe("entity_ruler").add_patterns(names)
    folder = tmp_path_factory.mktemp("german")
    nlp.to_disk(folder)
    return f"spacy:{folder}"
