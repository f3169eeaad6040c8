"""Drawing on Splines, as far as it needs no pointer. The browser's tests drag."""

import numpy as np
import pytest

from maxent_core import Config, load_dataset, train
from maxent_core.explain import column_effect
from maxent_core.explain.sketch import Sketch
from maxent_core.priors.drawn_file import drawings_file, drawings_of
from maxent_core.priors.earlier import model_as_file
from pages.ui.views.splines.drawing import Drawings
from tests.test_drawn import ZIGZAG, awkward_table, drawn, fitted
from tests.test_learning import simulated


def test_a_moved_point_is_where_the_held_curve_goes_with_three_classes():
    data = load_dataset("wine")
    model = train(data).model
    sketch, (label, *others) = Sketch.tracing(column_effect(model, "hue", data)), model.classes
    curve = sketch.scores(label)[0] + 2 * (np.arange(len(sketch.values)) == 2)
    drawing = sketch.moved(label, sketch.values, curve, []).drawing(label, 0, "")
    effect = column_effect(fitted(data, drawings_file([drawing], {})).model, "hue", data)
    first, second, third = (
        np.interp(sketch.values, effect.values, effect.score(own)) for own in model.classes
    )
    assert np.ptp(first - curve) < 1e-3
    assert np.ptp(second - third - np.subtract(*(sketch.scores(c)[0] for c in others))) < 1e-3


def test_what_a_file_leaves_to_the_rows_stays_so_until_it_is_moved():
    data = simulated(0, lambda c: 1.0 * (c.plan == "c"), 300, "", plan=list("abcd"))
    model = fitted(data, drawn({"A": 5, "b": 6}, column="plan")).model
    effect = column_effect(model, "plan", data)
    sketch = Sketch.of(drawings_of(model)["plan"], model, effect)
    levels = sketch.scores("yes")[1]
    assert levels - sketch.average("yes", data) == pytest.approx(effect.score("yes"), abs=1e-6)
    moved = sketch.moved("yes", [], [], levels + (np.array(effect.values) == "d"))
    assert {point.value for point in moved.drawing("yes", 0, "").points} == {"a", "b", "d"}


@pytest.mark.slow
def test_any_column_can_be_held_set_aside_and_undone(dashboard):
    table = awkward_table(2).drop(columns="shop")
    dashboard("data").upload("awkward.csv", table.to_csv(index=False))
    board = dashboard("splines", tab="Curves").set("is_drawing", True)
    for column in ("=x", "day", "plan"):
        board.set("number_column", column).set("firmness", 0.0).set("drawing_note", f"={column}")
        assert not board.errors and "the log loss is" in board.words
        assert "worse" not in board.words
    drawings = Drawings(board.session).by_column
    assert [own.note for own in drawings.values()] == ["==x", "=day", "=plan"]
    assert {None, -9.0} < {point.value for point in drawings["=x"].points}

    config = board.session.config()
    assert board.set("set_prior_mean", "zero").session.config() == Config()
    assert board.press("use_drawings").session.config() == config
    assert list(Drawings(board.press("erase_drawing").session).by_column) == ["=x", "day"]
    assert board.set("number_column", "day").press("undo_drawing").session.config() == config
    assert board.widget("number_column").value == "plan"


@pytest.mark.slow
def test_a_baseline_that_was_pinned_on_other_data_is_not_set_against_a_drawing(dashboard):
    board = dashboard(data="moons", sigma2="1").press("keep").go("data").set("named_set", "rings")
    board.session.intake.settle()
    board.app.switch_page("pages/splines.py").query_params["tab"] = "Curves"
    words = board.run().set("is_drawing", True).set("firmness", 0.0).words
    assert "without your drawing" in words and "pinned baseline" not in words


@pytest.mark.slow
def test_an_earlier_models_drawing_is_shown_and_a_refused_one_can_be_mended(dashboard):
    earlier = fitted(load_dataset("moons"), drawn(ZIGZAG, note="policy")).model
    board = dashboard("splines", data="moons", tab="Curves")
    board.session.choose_prior(start="model", prior_mean="model")
    board.session.bring("prior_model", model_as_file(earlier))
    assert board.run().widget("drawing_note").value == "policy" and not board.errors
    board.session.change(rising="x")
    assert "against the rule" in board.run().errors[0]
    assert not board.set("firmness", 0.5).errors
    config = board.press("erase_drawing").session.config()
    assert config.prior_model and not config.prior_curves and not board.errors
