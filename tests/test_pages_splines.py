from maxent_core import Config, train
from tests.test_learning import simulated


def test_curves_gives_the_accuracy_of_the_model_that_it_draws(dashboard):
    data = simulated(0, lambda c: 8 * c.x * c.y, 500, "xy")
    dashboard("data").upload("pair.csv", data.inputs.assign(label=data.labels).to_csv(index=False))
    board = dashboard("splines", tab="Curves")
    paired, unpaired = (
        train(board.session.dataset, config).report.accuracy
        for config in (Config(), Config(interaction=()))
    )
    assert paired > unpaired + 0.1
    [shown] = board.app.metric
    assert (shown.label, shown.value) == ("Accuracy, spline", f"{paired:.1%}")
    assert f"Without pairs: {unpaired:.1%}" in board.words
