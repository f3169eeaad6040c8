from playwright.sync_api import expect


def spline(visitor):
    """Once its band has come too, so that the next redrawing is that of a new curve."""
    expect(visitor.text("in the wrong range")).to_be_visible()
    visitor.page.wait_for_function(
        "document.querySelector('.st-key-effects .maxent-chart')?.data?.some(trace => trace.fill)"
    )
    return next(t["y"] for t in visitor.traces("effects") if t["name"] == "spline")


def test_upload_magic_change_the_knots_and_see_the_curve_change(visitor, public_data):
    visitor.open()
    visitor.upload(public_data / "magic.csv.gz")
    visitor.go("Splines")
    visitor.tab("Curves")
    before = spline(visitor)
    with visitor.redrawn("effects"):
        visitor.type("typed_knots", "5, 50, 150, 330")
    typed = spline(visitor)
    assert typed != before

    knot = visitor.widget("effects").locator(".shapelayer path[data-index='2']").last.bounding_box()
    x, y = knot["x"] + knot["width"] / 2, knot["y"] + knot["height"] / 2
    with visitor.redrawn("effects"):
        visitor.page.mouse.move(x, y)
        visitor.page.mouse.down()
        visitor.page.mouse.move(x + 40, y, steps=5)
        visitor.page.mouse.up()
    knots = [
        float(k) for k in visitor.widget("typed_knots").locator("input").input_value().split(",")
    ]
    assert knots[:2] == [5, 50]
    assert 155 < knots[2] < 200
    assert spline(visitor) != typed


def test_the_table_is_still_there_after_a_refresh(visitor, tmp_path):
    visitor.open("compare")
    visitor.tab("The paper's table")
    visitor.press("run_table")
    expect(visitor.text("Holm")).to_be_visible()
    visitor.settle()
    finding, curves = (
        visitor.text("On average flat scores").inner_text(),
        visitor.traces("figure_table"),
    )

    visitor.page.reload()
    expect(visitor.text("On average flat scores")).to_have_text(finding)
    assert visitor.traces("figure_table") == curves

    report = visitor.download("download_table_html", tmp_path)
    fetched = len(visitor.requests)
    visitor.page.goto(report.as_uri())
    expect(visitor.page.locator(".js-plotly-plot .scatterlayer .trace").first).to_be_attached()
    assert visitor.requests[fetched:] == [report.as_uri()]
