import re

import pandas as pd
from playwright.sync_api import expect

from maxent_core import train
from maxent_core.explain.performance import Performance
from tests.helpers import maxent


def test_from_a_confused_pair_to_a_row_to_its_explanation_and_the_model(visitor, calls, tmp_path):
    performance = Performance.of(train(calls).model, calls)
    label, predicted, rows = performance.confused_pairs().iloc[1]
    row = performance.cell(label, predicted).inputs.iloc[[rows - 1]]

    visitor.open("inspect?tab=Errors")
    visitor.select("pair", f"{label} taken for {predicted}")
    visitor.settle()
    grid = visitor.page.get_by_test_id("stDataFrame").first.locator("canvas").first.bounding_box()
    visitor.page.mouse.click(grid["x"] + 16, grid["y"] + grid["height"] - 25, delay=50)
    expect(visitor.text(f"Why row {row.index[0]} gets")).to_be_visible()
    expect(visitor.text(f"{predicted} leads that of {label}")).to_be_visible()
    visitor.settle()
    shown = visitor.text("Prediction:").inner_text()

    visitor.tab("Take it away")
    visitor.choose("refit", "Train on every row")
    expect(visitor.text("These are the model on show")).to_be_visible()
    visitor.settle()
    model = visitor.download("download_model", tmp_path)
    pd.DataFrame(row).to_csv(tmp_path / "row.csv", index=False)
    [answer] = maxent("predict", model, tmp_path / "row.csv", "--json").json
    assert shown == f"Prediction: {answer['label']} ({answer['probabilities'][predicted]:.1%})"


def test_a_click_on_a_cell_chooses_its_pair(visitor):
    visitor.open("inspect?tab=Errors")
    cell = visitor.widget("confusion").locator(".point").first.bounding_box()
    visitor.page.mouse.click(
        cell["x"] + cell["width"] / 2, cell["y"] + cell["height"] / 2, delay=50
    )
    expect(visitor.widget("pair").get_by_role("combobox")).to_have_value(
        re.compile("account_access taken for account_access")
    )
