"""Column names and cell values that say what a column is for, as `name_key` spells them."""

# In order of trust, for a file that has several.
LABEL_NAMES = (
    *("label", "labels", "target", "class", "intent", "labeltext", "classlabel", "cats"),
    *("sentiment", "species", "outcome", "diagnosis", "category", "topic", "tag"),
)
TEXT_NAMES = (
    *("text", "sentence", "utterance", "review", "message", "comment", "question", "query"),
    *("body", "tweet", "description", "document", "content"),
)
SPLIT_NAME = "split"
SPLIT_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}
