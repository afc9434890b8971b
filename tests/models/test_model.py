import json
import shutil
import subprocess
import sys
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.tagging.interface import Prediction, TaggerInput
from models.tagging.model import ModelError, load_model
from models.text.tokens import tokenize
from tests.models import toy


@pytest.fixture(scope="module")
def model(toy_run):
    return load_model(toy_run[0])


@pytest.fixture
def folder(toy_run, tmp_path):
    return shutil.copytree(toy_run[0], tmp_path / "copy")


def test_the_filter_passes_entities_and_rejects_the_rest(model):
    examples = toy.corpus(10, seed=1)
    sentences = [example.sentence for example in examples]
    passed = model.relevance(sentences) >= model.threshold
    assert passed[[bool(example.spans) for example in examples]].mean() > 0.9
    assert not passed[[not example.spans for example in examples]].any()
    assert model.predict(sentences)[3] == Prediction((), 0.0)
    assert model.predict(sentences, filtered=False)[3].uncertainty > 0


def test_a_sentence_gets_the_same_answer_in_any_company(model):
    sentences = [example.sentence for example in toy.corpus(3, seed=2)] + [TaggerInput("")]
    for sentence, relevance, together in zip(
        sentences, model.relevance(sentences), model.predict(sentences, filtered=False), strict=True
    ):
        (alone,) = model.predict([sentence], filtered=False)
        assert [span[:3] for span in alone.spans] == [span[:3] for span in together.spans]
        assert alone.uncertainty == pytest.approx(together.uncertainty, abs=1e-4)
        assert model.relevance([sentence])[0] == pytest.approx(relevance)


def test_no_sentences(model):
    assert model.predict([]) == []
    assert model.relevance([]).shape == (0,)


def test_entities_are_found_all_through_a_sentence_of_many_windows(model):
    text = "The laws of New York govern this Agreement. " * 120
    (prediction,) = model.predict([TaggerInput(text)], filtered=False)
    assert [text[span.start : span.end] for span in prediction.spans] == ["New York"] * 120


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.one_of(st.text(max_size=8), st.sampled_from(["between Kalo Inc", " laws of Ohio ", "\ud800"]))))
def test_spans_lie_on_tokens_in_order_for_any_text(model, parts):
    text = "".join(parts)
    (prediction,) = model.predict([TaggerInput(text)], filtered=False)
    starts, ends = ({token[side] for token in tokenize(text)} for side in (0, 1))
    assert all(s.start in starts and s.end in ends and 0 <= s.confidence <= 1 for s in prediction.spans)
    assert all(left.end <= right.start for left, right in pairwise(prediction.spans))
    assert 0 <= prediction.uncertainty <= 1


def test_predicting_imports_no_training_library_and_turns_telemetry_off(toy_run, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    script = """
import os, sys
from models.tagging.interface import TaggerInput
from models.tagging.model import load_model
load_model(sys.argv[1]).predict([TaggerInput("The laws of Ohio govern.")], filtered=False)
print(sorted({"torch", "sklearn", "scipy", "onnx"} & set(sys.modules)), os.environ["ORT_DISABLE_TELEMETRY"])
"""
    assert subprocess.check_output([sys.executable, "-c", script, toy_run[0]], text=True) == "[] 1\n"


def test_a_folder_that_is_no_model_is_named(tmp_path):
    with pytest.raises(ModelError, match="not a model folder"):
        load_model(tmp_path / "missing")


@pytest.mark.parametrize("name", ["manifest.json", "vocabulary.json", "tagger.onnx", "filter.safetensors"])
def test_a_truncated_file_is_reported(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:50])
    with pytest.raises(ModelError, match="is damaged"):
        load_model(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 99}, "format 99"),
        ({"tagger": {"kind": "oracle"}}, "'oracle' tagger"),
        ({"labels": ["PARTY"]}, "labels do not match"),
        ({"files": {}}, "vocabulary.json' is missing"),
        ({"files": {"../other": ""}}, "outside the folder"),
    ],
)
def test_a_manifest_that_does_not_fit_is_explained(folder, change, message):
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(ModelError, match=message):
        load_model(folder)
