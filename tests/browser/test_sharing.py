from playwright.sync_api import expect

from tests.browser.driving import Visitor


def test_visitors_have_private_workspaces_that_no_address_gives_away(browser, server, tmp_path):
    rows = "".join(f"secret word{n % 4} {n},{'ab'[n % 2]}\n" for n in range(60))
    (tmp_path / "secret.csv").write_text("text,label\n" + rows)
    with (
        Visitor(browser, server.address) as first,
        Visitor(browser, server.address) as second,
    ):
        first.open("?sigma2=3")
        first.upload(tmp_path / "secret.csv")
        first.go("Train")
        first.page.reload()
        expect(first.text("secret.csv")).to_be_visible()
        expect(first.text("deleted after 180 days")).to_be_visible()
        [cookie] = [c for c in first.context.cookies() if c["name"] == "maxent_workspace"]
        assert cookie["httpOnly"]
        assert not any(cookie["value"] in address for address in [first.page.url, *first.requests])

        second.page.goto(first.page.url)
        expect(second.text("This link needs its data")).to_be_visible()
        second.press("go_on_without")
        expect(second.text("#1 accurate, σ² 3 · Converged")).to_be_visible()
        second.open("compare?tab=Stored runs")
        assert "call_routing" in second.page.content()
        assert "secret" not in second.page.get_by_test_id("stMain").evaluate(
            "main => main.textContent"
        )
        second.open(f"?encoder={tmp_path}")
        expect(second.text("This server offers only")).to_be_visible()
        assert first.problems + second.problems == []
