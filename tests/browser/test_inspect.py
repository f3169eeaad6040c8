import re

import pandas as pd
from playwright.sync_api import expect

from maxent_core import train
from maxent_core.explain.performance import Performance
from tests.helpers import maxent


def test_from_a_confused_pair_to_a_row_to_its_explanation_and_the_model(guest, calls, tmp_path):
    performance = Performance.of(train(calls).model, calls)
    label, predicted, _ = performance.confused_pairs().iloc[1]
    row = performance.cell(label, predicted).inputs.iloc[[1]]

    guest.open("inspect?tab=Errors")
    guest.select("pair", f"{label} taken for {predicted}")
    guest.settle()
    grid = guest.page.get_by_test_id("stDataFrame").first.locator("canvas").first.bounding_box()
    guest.page.mouse.click(grid["x"] + 16, grid["y"] + 2.5 * 34, delay=50)
    expect(guest.text(f"Why row {row.index[0]} gets")).to_be_visible()
    expect(guest.text(f"{predicted} leads {label}")).to_be_visible()
    guest.settle()
    shown = guest.text("Prediction:").inner_text()

    guest.tab("Take it away")
    model = guest.download("download_model", tmp_path)
    pd.DataFrame(row).to_csv(tmp_path / "row.csv", index=False)
    [answer] = maxent("predict", model, tmp_path / "row.csv", "--json").json
    assert shown == f"Prediction: {answer['label']} ({answer['probabilities'][predicted]:.1%})"


def test_a_click_on_a_cell_chooses_its_pair(guest):
    guest.open("inspect?tab=Errors")
    cell = guest.widget("confusion").locator(".point").first.bounding_box()
    guest.page.mouse.click(cell["x"] + cell["width"] / 2, cell["y"] + cell["height"] / 2, delay=50)
    expect(guest.widget("pair").get_by_role("combobox")).to_have_value(
        re.compile("account_access taken for account_access")
    )
