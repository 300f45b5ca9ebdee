"""The recipes of docs/classifying.md, against mocks of the services. Only the host is changed."""

import re
from pathlib import Path

import pytest

from mtm_tf import MtmError, classify
from mtm_tf.rewards import load_classifier
from tests.rewards.test_service import server  # noqa: F401

PAGE = Path(__file__).parents[2] / "docs/classifying.md"
TEXTS = [f"{'good' if n % 3 else 'bad'} day {n}" for n in range(14)]
LABELS = ["positive" if "good" in text else "negative" for text in TEXTS]


def scores(text):
    positive = 0.9 if "good" in text else 0.2
    return {"positive": positive, "negative": round(1 - positive, 2)}


def text_embeddings_inference(request):
    def ranked(sequence):
        found = [{"score": p, "label": label} for label, p in scores(" ".join(sequence)).items()]
        return sorted(found, key=lambda entry: -entry["score"])

    assert request.path == "/predict"
    inputs = request.body["inputs"]
    is_batch = isinstance(inputs[0], list)
    return list(map(ranked, inputs)) if is_batch else ranked(inputs)


def chat(request):
    assert request.path == "/v1/chat/completions"
    assert request.headers["Authorization"] == "Bearer KEY"
    assert request.body["model"]
    _, text = request.body["messages"][-1]["content"].split("Sentiment of: ")
    content = "Positive.\n" if "good" in text else "negative"
    return {"choices": [{"index": 0, "message": {"role": "assistant", "content": content}}]}


def azure(request):
    assert request.path.startswith("/language/:analyze-text?api-version=")
    assert request.headers["Ocp-Apim-Subscription-Key"] == "KEY"
    assert request.body["kind"] == "SentimentAnalysis"
    documents = request.body["analysisInput"]["documents"]
    assert len({document["id"] for document in documents}) == len(documents) <= 10
    results = [
        {"id": each["id"], "confidenceScores": {"neutral": 0.0, **scores(each["text"])}}
        for each in reversed(documents)
    ]
    return {"kind": "SentimentAnalysisResults", "results": {"documents": results, "errors": []}}


def google(request):
    assert request.path == "/v2/documents:analyzeSentiment"
    assert request.headers["Authorization"] == "Bearer KEY"
    assert request.body["document"]["type"] == "PLAIN_TEXT"
    sentiments = {"best": {"magnitude": 1, "score": 1}, "bad": {"magnitude": 0.5, "score": -0.5}}
    sentiment = sentiments.get(request.body["document"]["content"], {})
    return {"documentSentiment": sentiment, "languageCode": "en", "sentences": []}


@pytest.fixture
def recipe(server, tmp_path, monkeypatch):  # noqa: F811
    def load(heading, mock, without=""):
        page = PAGE.read_text(encoding="utf-8")
        code = re.search(rf"### {heading}\n.*?```yaml\n(.*?)```", page, re.DOTALL)[1]
        code, hosts = re.subn(r"https?://[^/]+", f"http://127.0.0.1:{server.server_port}", code)
        assert hosts == 1
        for name in re.findall(r"\$\{(\w+)\}", code):
            monkeypatch.setenv(name, "KEY")
        server.answer = mock
        (tmp_path / "service.yaml").write_text(code.replace(without, ""))
        return load_classifier(tmp_path / "service.yaml")

    return load


@pytest.mark.parametrize(
    ("heading", "mock"),
    [
        ("Text Embeddings Inference", text_embeddings_inference),
        ("A chat API", chat),
        ("Azure AI Language", azure),
    ],
)
@pytest.mark.parametrize("count", [1, 2, 14])
def test_each_text_gets_its_own_label(recipe, heading, mock, count):
    results = classify(TEXTS[:count], recipe(heading, mock))
    assert [result.label for result in results] == LABELS[:count]


def test_google_s_scores_are_values_and_a_missing_sentiment_is_refused(recipe):
    heading = "Google Cloud Natural Language"
    assert recipe(heading, google)(["best", "table", "bad"]) == [1.0, 0.0, -0.5]
    with pytest.raises(MtmError, match=r"shape \{sentences: \[\]\}"):
        recipe(heading, lambda _: {"sentences": []})(["best"])


def test_two_texts_that_were_read_as_a_pair_are_refused(recipe):
    heading, each = "Text Embeddings Inference", 'each: ["{text}"]'
    with pytest.raises(MtmError, match="one set of probabilities for several texts"):
        recipe(heading, text_embeddings_inference, without=each)(TEXTS[:2])


def test_a_chat_model_s_sentence_is_refused_and_not_shown(recipe):
    reply = {"choices": [{"message": {"content": "Aitor seems positive"}}]}
    with pytest.raises(MtmError, match="none of negative, positive") as error:
        recipe("A chat API", lambda _: reply)(["good"])
    assert "Aitor" not in str(error.value)
