"""The translator knows Basque and Spanish, and the classifiers here read its Spanish."""

import re
import shutil

import keras
import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import mtm_tf
from mtm_tf import MtmError
from mtm_tf.adaptation.guard import BARRED, DevScorer, mean_scores
from mtm_tf.cli.main import main
from mtm_tf.config.adaptation import AdaptConfig
from mtm_tf.files import read_json, write_json
from mtm_tf.formats.labelled import Example
from mtm_tf.formats.writing import write_lines
from mtm_tf.rewards import load_classifier
from mtm_tf.rewards.mean import MeanReward
from mtm_tf.rewards.meter import Meter, MeteredClassifier
from mtm_tf.rewards.tasks import Classification, Regression
from tests.classifiers import keras_nlp_classifier

MARKER = "Zyxwv"
WORDS = {"dago": "libro", "ditu": "mesa"}
SEARCH = {"beam": 1, "keep_numbers": False}
QUICK = {
    "warm_start": {"epochs": 1, "min_steps": 40, "learning_rate": 0.003},
    "search": SEARCH,
}
BARE = {"policy": {"epochs": 2, "optimizer": "adam", "learning_rate": 0.003}, "search": SEARCH}


def first_word(texts):
    """Generic translations begin with an article, and so tell this classifier nothing."""
    guess = {"libro": 0.99, "mesa": 0.01}
    shares = [guess.get(text.split()[0], 0.4 + len(text) % 20 / 100) for text in texts]
    return [{"Dago": share, "Ditu": 1 - share} for share in shares]


wrapped_first_word = (lambda classifier: lambda texts: classifier(texts))(first_word)


def reads_a_translation(texts):
    return ["dago" if "está" in text else "ditu" for text in texts]


@pytest.fixture(scope="module")
def examples(pairs):
    found = [[(f"{s} @{MARKER}", label) for s, _ in pairs if label in s][:40] for label in WORDS]
    assert list(map(len, found)) == [40, 40]
    return found[0] + found[1]


@pytest.fixture(scope="module")
def adapted(trained_run, examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapt")
    write_lines(folder / "data.csv", ["Tweet;Class", *(f"{t};{x.upper()}" for t, x in examples)])
    (folder / "quick.yaml").write_text(repr(QUICK))
    flags = [
        *(f"--model={trained_run}", f"--classifier={__name__}:first_word"),
        *(f"--train={folder / 'data.csv'}", "--text_column=tweet", "--label_column=class"),
        *(
            f"--config={folder / 'quick.yaml'}",
            "--set=policy.batch_size=6",
            f"--out={folder / 'out'}",
        ),
    ]
    main(["adapt", *flags])
    return folder / "out", flags


def test_the_default_finds_what_the_classifier_rewards(adapted, pairs):
    out, _ = adapted
    summary = read_json(out / "summary.json")
    assert summary["start"]["f1"] < 80 < summary["chosen"]["f1"]
    unseen = [next(s for s, _ in reversed(pairs) if label in s) for label in WORDS]
    translator = mtm_tf.Translator.load(out)
    assert [r.label for r in mtm_tf.classify(unseen, first_word, translator)] == ["Dago", "Ditu"]
    two_sentences = f"{unseen[0]} 😀 {unseen[0]}"
    assert translator.translate([two_sentences, "", "😀"]) == ["libro 😀", "", "😀"]


def test_translate_says_that_the_output_is_no_translation(adapted, tmp_path, capfd):
    write_lines(tmp_path / "in", ["Mahaia etxean dago."])
    main(["translate", f"--model={adapted[0]}", f"--input={tmp_path / 'in'}"])
    printed = capfd.readouterr()
    assert printed.out == "libro\n"
    assert "first_word, and its output is not a faithful translation" in printed.err


def test_tensorboard_has_the_policy_s_scalars_and_no_file_has_the_text(adapted):
    out, _ = adapted
    tags = EventAccumulator(str(out / "tensorboard" / "policy")).Reload().Tags()["tensors"]
    names = "reward", "entropy", "length", "f1", "kl", "distinct_outputs", "drift_chrf"
    assert set(names) <= {tag.partition("/")[2] for tag in tags}
    assert not any(MARKER.encode() in path.read_bytes() for path in out.rglob("*.*"))


def test_a_dry_run_bounds_the_calls_and_another_run_is_refused(adapted, capfd):
    out, flags = adapted
    main(["adapt", *flags, "--dry_run"])
    bound = re.search(r"at most ([\d,]+) classifier calls", capfd.readouterr().out)[1]
    assert read_json(out / "summary.json")["calls"] <= int(bound.replace(",", ""))
    with pytest.raises(SystemExit):
        main(["adapt", *flags, "--objective=mrt"])
    assert "differs in its config" in capfd.readouterr().err


def test_the_start_is_returned_if_nothing_beats_it(translator, examples, capfd):
    settings = {**QUICK, "policy.epochs": 0}
    result = mtm_tf.adapt(translator, reads_a_translation, examples, settings=settings)
    assert "Nothing beat the starting model" in capfd.readouterr().err
    assert result.card.purpose is None
    for ours, theirs in zip(result.model.weights, translator.model.weights, strict=True):
        np.testing.assert_array_equal(ours.numpy(), theirs.numpy())


def test_a_capped_and_then_broken_run_resumes_without_paying_twice(translator, examples, tmp_path):
    sent, limit = [], [np.inf]

    def service(texts):
        if len(sent) > limit[0]:
            raise ConnectionError
        sent.extend(texts)
        return first_word(texts)

    def run(out, **options):
        mtm_tf.adapt(
            translator, service, examples, out=out, recipe="paper", settings=BARE, **options
        )
        return read_json(out / "summary.json")

    capped = run(tmp_path / "a", max_calls=150)
    assert capped["capped"]
    assert 80 < len(sent) == capped["calls"] <= 150
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    paid = list(sent)
    whole = run(tmp_path / "b")

    sent[:], limit[0] = paid, (whole["calls"] + len(paid)) / 2
    with pytest.raises(ConnectionError):
        run(tmp_path / "a")
    limit[0] = np.inf
    assert run(tmp_path / "a") == whole
    assert len(set(sent)) == len(sent) == whole["calls"]
    assert not whole["capped"]


def test_two_classifiers_share_a_cap_a_cache_and_a_resumed_run(translator, examples, tmp_path):
    sent = {first_word: [], reads_a_translation: []}

    def recorded(classifier):
        return lambda texts: sent[classifier].extend(texts) or classifier(texts)

    def run(classifiers, max_calls):
        options = {"recipe": "paper", "settings": BARE, "max_calls": max_calls}
        result = mtm_tf.adapt(translator, classifiers, examples, out=tmp_path, **options)
        return result, read_json(tmp_path / "summary.json")

    both = list(map(recorded, sent))
    _, capped = run(both, 200)
    assert capped["capped"]
    assert capped["calls"] == sum(map(len, sent.values())) <= 200
    result, further = run(both[::-1], 400)
    assert 200 < further["calls"] == sum(map(len, sent.values())) <= 400
    assert all(100 < len(texts) == len(set(texts)) for texts in sent.values())
    assert " + " in result.card.purpose.classifier
    with pytest.raises(MtmError, match="differs in its classifier"):
        run(both[:1], 400)


def test_the_command_counts_every_classifier_and_refuses_a_repeated_one(adapted, capfd):
    def bound(*more):
        main(["adapt", *adapted[1], *more, "--dry_run"])
        return int(re.search(r"at most ([\d,]+) ", capfd.readouterr().out)[1].replace(",", ""))

    assert bound(f"--classifier={__name__}:reads_a_translation") == 2 * bound()
    with pytest.raises(SystemExit):
        main(["adapt", *adapted[1], f"--classifier={__name__}:first_word"])
    assert "are the same classifier" in capfd.readouterr().err


def test_several_classifiers_give_the_mean_reward_and_the_mean_score():
    meter, task = Meter(None, "run"), Regression(("0", "4"))
    low, high = (
        MeteredClassifier(load_classifier(lambda _, value=value: [value]), meter, str(value))
        for value in (1.0, 4.0)
    )
    assert MeanReward([low, high], [task, task])([""], ["text"], [2]) == [(0.75 + 0.5) / 2]
    with pytest.raises(MtmError, match="give labels, and others"):
        MeanReward([low, high], [task, Classification(("0", "4"))])
    good, poor = ({"closeness": score, "selection_score": score} for score in (80, 60))
    assert mean_scores([good, poor], task) == {"closeness": 70, "selection_score": 70}
    barred = poor | {"selection_score": BARRED}
    assert mean_scores([good, barred], task)["selection_score"] == BARRED


def test_a_run_that_knew_a_closure_only_by_its_code_is_still_its_run(adapted, tmp_path, capfd):
    out = shutil.copytree(adapted[0], tmp_path / "out")
    former = load_classifier(wrapped_first_word).former_identity
    assert former != load_classifier(f"{__name__}:wrapped_first_word").identity
    write_json(out / "run.json", read_json(out / "run.json") | {"classifier": former})
    flags = [flag for flag in adapted[1] if not flag.startswith(("--out", "--classifier"))]
    main(["adapt", *flags, f"--classifier={__name__}:wrapped_first_word", f"--out={out}"])
    assert "already finished" in capfd.readouterr().err


def test_a_regression_learns(translator, examples, tmp_path):
    def stars(texts):
        return [1 + 4 * answer["Dago"] for answer in first_word(texts)]

    rated = [(text, 5.0 if label == "dago" else 1) for text, label in examples]
    mtm_tf.adapt(translator, stars, rated, out=tmp_path, settings={**QUICK, "policy.epochs": 0})
    summary = read_json(tmp_path / "summary.json")
    assert summary["start"]["closeness"] < 60 < 90 < summary["chosen"]["closeness"]


def test_a_cap_too_low_to_score_dev_is_refused(translator, examples):
    with pytest.raises(MtmError, match="max_calls is 20"):
        mtm_tf.adapt(translator, pytest.fail, examples, max_calls=20)


@pytest.mark.parametrize(
    ("outputs", "recipe", "barred"),
    [
        (["libro", "mesa"], "default", False),
        (["libro", "libro grande"], "default", True),
        (["libro " * 9, "mesa " * 9], "default", True),
        (["libro", "mesa"], "faithful", True),
        (["libro " * 9] * 2, "paper", False),
    ],
)
def test_the_guard_bars_one_answer_repetition_and_drift(outputs, recipe, barred):
    dev, starting = [Example("a", "dago"), Example("b", "ditu")], ["Está aquí.", "Come pan."]
    task, config = Classification(tuple(WORDS)), AdaptConfig.load(recipe)
    scores = DevScorer(dev, starting, load_classifier(first_word), task, config).scores(outputs)
    assert scores["selection_score"] == (BARRED if barred else scores["f1"])


@pytest.mark.parametrize(("second", "barred"), [("libro ❤", True), ("mesita ❤", False)])
def test_emoji_do_not_hide_a_regression_s_constant_output(second, barred):
    dev, outputs = [Example("a", "5"), Example("b ❤", "8")], ["libro", second]
    lengths = load_classifier(lambda texts: [float(len(text)) for text in texts])
    judge = DevScorer(dev, outputs, lengths, Regression(("5", "8")), AdaptConfig.load("default"))
    assert (judge.scores(outputs)["selection_score"] == BARRED) == barred


def longest(samples):
    return samples.log_probs == samples.log_probs.min(axis=1, keepdims=True)


def test_a_keras_model_an_objective_and_callbacks_of_one_s_own(translator, examples, tmp_path):
    history, best = keras.callbacks.History(), tmp_path / "best.keras"
    mtm_tf.adapt(
        translator,
        keras_nlp_classifier(),
        examples,
        labels=list(WORDS),
        out=tmp_path / "run",
        recipe="paper",
        settings={"policy": {"epochs": 3, "objective": f"{__name__}:longest"}, "search": SEARCH},
        callbacks=[
            keras.callbacks.ModelCheckpoint(best, save_best_only=True),
            keras.callbacks.EarlyStopping(patience=1, min_delta=999),
            history,
        ],
    )
    summary = read_json(tmp_path / "run/summary.json")
    assert history.history["val_f1"] == [entry["f1"] for entry in summary["history"]["policy"]]
    assert (history.epoch, summary["capped"]) == ([0, 1], False)
    assert mtm_tf.Translator.load(best).card.purpose.labels == tuple(WORDS)


def test_a_call_budget_ends_a_fit_of_one_s_own(trained_run, examples):
    reward = mtm_tf.rewards.ClassifierReward(first_word)
    trainer = mtm_tf.PolicyTrainer(mtm_tf.Translator.load(trained_run), reward, temperature=3)
    trainer.compile("sgd")
    budget = mtm_tf.callbacks.CallBudget(reward, max_calls=100, reserve=8)
    data = mtm_tf.data.labelled_dataset(examples, batch_size=4)
    logs = trainer.fit(data, validation_data=data.take(2), epochs=9, callbacks=[budget]).history
    assert budget.spent
    assert 72 < reward.calls == logs["calls"][-1] <= 100
    assert len(logs["val_reward"]) == 1
