"""A local NLI model as the verifier: tiny ones made here for the plumbing, and one real one."""

import asyncio
import json
import os
import sys

import pytest

from citedesk import CitedeskError
from citedesk.checker import Item
from citedesk.checker.second_opinion import CheckedText
from citedesk.models.judge import recorded_verifier
from citedesk.records.claims import CheckResult
from citedesk.stops import RunStopped
from tests.support.verifying import review

torch = pytest.importorskip("torch", reason="needs the `verifier` extra")
transformers = pytest.importorskip("transformers", reason="needs the `verifier` extra")
REAL = os.environ.get("CITEDESK_TEST_VERIFIER")
STORY = Item("n1", "The plant in Lyon reopened on Monday. The board of Acme rejected the merger.")
FALSE = "The board of Acme approved the merger."


def tiny_model(folder, labels, favoured):
    """Save a classifier with random weights, and a bias that makes it give one label to everything."""
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "board", "merger"]
    transformers.BertTokenizer(vocab={word: at for at, word in enumerate(words)}).save_pretrained(folder)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.BertConfig(
        vocab_size=len(words), max_position_embeddings=64, id2label=dict(enumerate(labels)), **sizes
    )
    model = transformers.BertForSequenceClassification(config)
    model.classifier.bias.data[labels.index(favoured)] = 20
    model.save_pretrained(folder)
    return folder


def asserting(*sentences):
    return CheckedText(" ".join(sentences), CheckResult(claims=[], unchecked=sentences), [STORY])


@pytest.fixture(scope="module")
def contrary(tmp_path_factory):
    return tiny_model(
        tmp_path_factory.mktemp("nli"), ["ENTAILMENT", "NEUTRAL", "CONTRADICTION"], "CONTRADICTION"
    )


@pytest.mark.parametrize("form", ["nli:{}", "local:{}", "{}"])
def test_a_folder_is_a_verifier_under_each_of_its_names(contrary, form):
    done = review([asserting(FALSE)], verifier=form.format(contrary), max_cost=0)
    (claim,) = done.results[0].claims
    assert (claim.kind, claim.verdict, claim.source) == ("statement", "contradicted", "n1")
    (call,) = done.record.calls
    assert (call.model, call.usage.cost_usd) == (f"nli:{contrary}", 0)
    assert json.loads(call.reply)["s1"]["contradiction"] == 1
    assert asyncio.run(recorded_verifier(done.record).review_all([asserting(FALSE)], "check")) == done.results


def test_its_calls_count_against_the_cap(contrary):
    with pytest.raises(RunStopped, match="cap of 0 calls"):
        review([asserting(FALSE)], verifier=f"nli:{contrary}", max_calls=0)


def test_labels_are_read_from_the_config_and_a_pair_that_is_cut_is_not_supported(tmp_path):
    folder = tiny_model(tmp_path / "nli", ["contradiction", "neutral", "entailment"], "entailment")
    long = "The board of Acme " + "firmly " * 80 + "approved the merger."
    (result,) = review([asserting(FALSE, long)], verifier=f"nli:{folder}").results
    assert (result.claims, result.unchecked) == ([], [long])


def test_a_classifier_of_something_else_is_refused(tmp_path):
    folder = tiny_model(tmp_path / "tone", ["negative", "positive"], "positive")
    with pytest.raises(CitedeskError, match="not a classifier with a contradiction label"):
        review([], verifier=f"nli:{folder}")


def test_a_model_s_own_code_is_never_run(tmp_path):
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    with pytest.raises(CitedeskError, match="Cannot load"):
        review([], verifier=f"nli:{tmp_path}")
    assert not (tmp_path / "ran").exists()


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "citedesk.models.nli", raising=False)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(CitedeskError, match="needs the `verifier` extra"):
        review([], verifier="nli:facebook/bart-large-mnli")


@pytest.mark.skipif(not REAL, reason="set CITEDESK_TEST_VERIFIER to an NLI model's Hugging Face id")
def test_a_real_model_tells_false_from_true_and_from_unknown():
    true, unknown = "Acme's board turned the merger down.", "The plant in Lyon makes pumps."
    (result,) = review([asserting(FALSE, true, unknown)], verifier=REAL).results
    (claim,) = result.claims
    assert (claim.text, claim.verdict) == (FALSE, "contradicted")
    assert "rejected the merger" in claim.reason
    assert result.unchecked == [unknown]
