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
# The lists in which chatbot tools keep the examples of one class.
EXAMPLE_LISTS = (
    *("examples", "patterns", "utterances", "sampleutterances", "samples", "phrases"),
    *("trainingphrases", "texts", "sentences", "questions"),
)
SPLIT_NAME = "split"
SPLIT_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}
