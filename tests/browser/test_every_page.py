"""The `visitor` fixture fails on any exception, console error or request to another host."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.driving import PAGES, Visitor
from tests.helpers import AWKWARD


def every_view(visitor):
    for page in PAGES:
        visitor.go(page)
        yield page
        tabs = visitor.page.get_by_role("tab")
        for title in tabs.all_inner_texts()[1:]:
            visitor.tab(title)
            yield title


def test_awkward_strings_stay_literal_on_every_page(visitor, tmp_path):
    rng = np.random.default_rng(0)
    labels = rng.choice(AWKWARD, 210)
    table = {
        "![](x.png)": [
            f"{rng.choice([label, 'noise'])} <img src=y.png> row {n} ![](z.png)"
            for n, label in enumerate(labels)
        ],
        "**a** <b>": rng.random(210),
        "$x$": rng.random(210),
        "=1+1": rng.choice(["<b>", "![](x.png)"], 210),
        "<img src=x.png>": "![](x.png)",
        "label": labels,
    }
    pd.DataFrame(table).to_csv(tmp_path / "**a** <b>.csv", index=False)
    visitor.open("data")
    visitor.upload(tmp_path / "**a** <b>.csv")
    visitor.go("Train")
    visitor.select("set_prior_mean", "TF*IDF")
    expect(visitor.text("prior mean tfidf · Converged")).to_be_visible()

    main, seen = visitor.page.get_by_test_id("stMain"), {}
    for view in every_view(visitor):
        seen[view] = main.evaluate("main => main.textContent")
        expect(main.locator("img, .katex")).to_have_count(0, timeout=1)
        assert "a" not in main.locator("strong").all_inner_texts()
    assert len(seen) > 20
    for view in ("Data", "Errors"):
        assert all(text in seen[view] for text in AWKWARD), view
    assert 'Column "<img src=x.png>" is left out' in seen["Data"]
    assert "**a** <b>" in seen["Splines"]
    assert not [
        address for address in visitor.requests if address.endswith(("/x.png", "/y.png", "/z.png"))
    ]


def test_on_a_phone_panels_stand_below_each_other_and_in_the_dark_labels_are_light(browser, server):
    with Visitor(browser, server.address, "dark") as visitor:
        visitor.page.set_viewport_size({"width": 390, "height": 844})
        visitor.open("inspect")
        visitor.traces("explanation")
        chart = visitor.widget("explanation")
        upper, lower = (area.bounding_box() for area in chart.locator(".nsewdrag").all())
        assert upper["y"] + upper["height"] < lower["y"]
        assert upper["width"] == lower["width"] > 150
        fills = chart.locator(".bartext").evaluate_all("all => all.map(t => t.style.fill)")
        assert min(int(level) for fill in fills for level in re.findall(r"\d+", fill)) > 200
