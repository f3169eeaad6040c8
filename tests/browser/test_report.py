import pandas as pd

from maxent_core import DataOptions, evaluate, load_dataset, train, write_report
from tests.helpers import AWKWARD

TEXTS = (*AWKWARD, "</script><i>x", "<a href='x'>y</a>")


def test_the_report_works_offline_prints_and_keeps_users_text_as_text(browser, tmp_path):
    column, labels = "<u>kind</u>", ["<s>no</s>", "</script>yes"]
    rows = pd.DataFrame({column: TEXTS * 20, "label": [labels[n % 9 < 4] for n in range(180)]})
    rows["<i>n</i>"], rows.loc[::7, "label"] = rows.index % 13, labels[0]
    data = load_dataset(rows, DataOptions(category=column))
    write_report(evaluate(train(data).model, data, by=column), tmp_path / "report.html", TEXTS)

    with browser.new_context(offline=True) as context:
        page, requests, problems = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: problems.append(error))
        page.goto((tmp_path / "report.html").as_uri())
        page.locator(".js-plotly-plot .main-svg").last.wait_for()
        assert page.locator("figure").count() == page.locator(".js-plotly-plot").count() >= 7
        assert page.locator("b, i, u, s, img, svg a").count() == 0
        assert {*TEXTS, *labels} <= set(page.locator("td").all_inner_texts())
        assert set(TEXTS) <= set(page.locator(".ytick text").all_text_contents())
        page.locator(".js-plotly-plot").first.hover()
        with page.expect_download() as started:
            page.locator(".modebar-btn").first.click()
        assert started.value.path().read_text().startswith("<svg")
        assert page.pdf(format="A4").count(b"/Type /Page\n") >= 3
    assert ([url for url in requests if not url.startswith(("file:", "blob:"))], problems) == (
        [],
        [],
    )
