import json
import shutil

import pytest
import torch
from numpy.testing import assert_allclose
from safetensors.torch import load_file, save_file

from stk.text.encoder import Encoder, pack_encoder, unpack_encoder

TEXTS = ["who ?", "where when"]


@pytest.fixture
def folder(tiny_encoder, tmp_path):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(str(tiny_encoder), prompts={"query": "why ", "passage": "how "})
    model.save(str(tmp_path / "encoder"), create_model_card=False)
    return tmp_path / "encoder"


def edit_json(path, change):
    path.write_text(json.dumps(change(json.loads(path.read_text()))))


def test_each_role_has_the_encoders_own_prompt_but_not_in_an_old_model(folder, tiny_encoder):
    plain = Encoder.open(tiny_encoder)
    for role, prompt in (("classification", "why "), ("query", "why "), ("document", "how ")):
        expected = plain.encode([prompt + text for text in TEXTS])
        assert_allclose(Encoder.open(folder).encode(TEXTS, role), expected, atol=1e-6)
    assert_allclose(unpack_encoder(str(folder)).encode(TEXTS, "query"), plain.encode(TEXTS), atol=1e-6)
    assert Encoder.open(folder).encode_tokens(["who ? where"], ["who ?"]).opening_lengths.tolist() == [4]


def test_a_moved_folder_is_asked_for_and_then_accepted(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    encoder = unpack_encoder(pack_encoder(Encoder.open("encoder")))
    expected = encoder.encode(TEXTS)
    monkeypatch.chdir(folder.parent.parent)
    assert_allclose(encoder.at("encoder").encode(TEXTS), expected)
    moved = shutil.move(folder, folder.with_name("moved"))
    with pytest.raises(ValueError, match=r"is not in .*encoder="):
        encoder.at("encoder").encode(TEXTS)
    assert_allclose(encoder.at(moved).encode(TEXTS), expected)


def change_a_weight(folder):
    weights = load_file(folder / "model.safetensors")
    weights["embeddings.word_embeddings.weight"][5, 0] += 1
    save_file(weights, folder / "changed", {"format": "pt"})
    (folder / "changed").replace(folder / "model.safetensors")


def change_the_pooling(folder):
    edit_json(folder / "1_Pooling/config.json", lambda config: config | {"pooling_mode": "max"})


def change_a_prompt(folder):
    edit_json(folder / "config_sentence_transformers.json", lambda config: config | {"prompts": {"query": "what "}})


@pytest.mark.parametrize("change", [change_a_weight, change_the_pooling, change_a_prompt])
def test_a_changed_encoder_is_refused(folder, change):
    encoder = Encoder.open(folder)
    change(folder)
    with pytest.raises(ValueError, match="not the one that this model was trained with"):
        encoder.encode(TEXTS)


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json", "config.json", "modules.json"])
def test_a_file_that_is_cut_short(folder, name):
    content = (folder / name).read_bytes()
    (folder / name).write_bytes(content[: len(content) // 2])
    with pytest.raises(ValueError, match=r"cannot load the encoder .*cut short"):
        Encoder.open(folder)


def test_pickled_weights_are_not_opened(folder, monkeypatch):
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    monkeypatch.delattr(torch, "load")
    assert Encoder.open(folder).encode(TEXTS).shape == (2, 16)
    (folder / "model.safetensors").unlink()
    with pytest.raises(ValueError, match=r"pytorch_model\.bin holds weights as a pickle"):
        Encoder.open(folder)


def test_a_folder_cannot_name_code_to_run(folder):
    edit_json(folder / "modules.json", lambda modules: [modules[0] | {"type": "own_module.Reader"}])
    with pytest.raises(ValueError, match="runs no encoder's own code"):
        Encoder.open(folder)
