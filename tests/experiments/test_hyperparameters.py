from mtm_tf.experiments.eu_es_hyperparameters.config import Point, SweepConfig
from mtm_tf.experiments.eu_es_hyperparameters.sweep import sweep
from mtm_tf.experiments.run import main
from mtm_tf.files import read_json


def test_each_choice_carries_on_and_the_unit_is_chosen_with_the_beam():
    def dev_score(point):
        # The LSTM wins only with the wider beam.
        unit = {("gru", 6): 2, ("gru", 10): 1, ("lstm", 6): 0, ("lstm", 10): 3}
        others = [point.optimizer == "adam", point.batch_size == 32, point.embedding == 1024]
        return unit[point.unit, point.beam] + sum(others)

    tables = sweep(SweepConfig.load("paper", {}), dev_score)
    assert len(tables) == len(range(9, 18))
    assert tables[0].points[0][1] == Point("adadelta", "gru", 6, 30, 500)
    assert tables[-1].points[-1][1] == Point("adam", "lstm", 10, 32, 1024)
    assert {point[:4] for _, point in tables[-2].points} == {("adam", "lstm", 10, 32)}


def test_a_change_of_beam_trains_nothing(tmp_path, capsys):
    one_model = "units=[gru] batch_sizes=[64] embeddings=[32] sentences=640"
    flags = ["--exp=eu_es_hyperparameters", f"--out={tmp_path}", "--set", *one_model.split()]
    main([*flags, "beams=[1,2]"])
    assert "beam → " in capsys.readouterr().out
    for tables in read_json(tmp_path / "results.json")["directions"].values():
        narrow, wide = tables[2]["rows"]
        assert narrow["model"] == wide["model"]
        assert narrow["dev"] != wide["dev"]
    assert len(list(tmp_path.glob("models/*"))) == 2 * 2
