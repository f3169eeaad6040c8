from playwright.sync_api import expect

from maxent_core import load_model

KEYWORDS = {"billing": "bill, charge", "fault": "router, signal", "moving": "new address"}


def test_from_texts_without_labels_and_typed_keywords_to_a_model(visitor, tmp_path):
    texts = ["my bill is too high", "the router is dead", "a new address", "no signal, again"]
    (file := tmp_path / "texts.csv").write_text("\n".join(["text", *(f'"{t}"' for t in texts)]))
    visitor.open()
    visitor.upload(file)
    visitor.press("no_labels")
    expect(visitor.text("4 texts and no labels")).to_be_visible()
    visitor.go("Train")
    for label, words in KEYWORDS.items():
        visitor.widget("keyword_class").locator("input").fill(label)
        visitor.type("keyword_words", words)
        expect(visitor.widget("keyword_words").locator("input")).to_have_value("")
        visitor.settle()
    expect(visitor.text("so the model is the prior")).to_be_visible()
    visitor.go("Inspect")
    expect(visitor.text("Prediction: billing")).to_be_visible()
    expect(visitor.text("The prior gave")).to_be_visible()
    visitor.tab("Take it away")
    model = load_model(visitor.download("download_model", tmp_path))
    assert model.predict(texts).labels.tolist() == ["billing", "fault", "moving", "fault"]
