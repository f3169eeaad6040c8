from playwright.sync_api import expect

from tests.browser.driving import Visitor


def test_back_undoes_each_change_and_a_link_shows_the_same_to_another(visitor, browser, server):
    def shown(who):
        who.settle()
        return who.page.get_by_test_id("stMain").get_by_test_id("stText").first.inner_text()

    visitor.open("data")
    for name in ("Moons", "Wine"):
        visitor.select("named_set", name)
        visitor.settle()
    visitor.page.go_back()
    expect(visitor.widget("named_set").get_by_role("combobox")).to_have_value("Moons")

    visitor.go("Compare")
    before = visitor.page.url
    visitor.choose("preset", "paper")
    visitor.settle()
    with Visitor(browser, server.address) as other:
        other.open(visitor.page.url.removeprefix(f"{server.address}/"))
        assert shown(other) == shown(visitor)
        assert shown(other).startswith("moons")
        assert "preset=paper" in other.page.url
    visitor.page.go_back()
    visitor.settle()
    assert visitor.page.url == before
    expect(visitor.widget("preset").get_by_role("radio", name="auto")).to_be_checked()
    visitor.page.go_back()
    expect(visitor.page.get_by_role("heading", name="Data", exact=True)).to_be_visible()
