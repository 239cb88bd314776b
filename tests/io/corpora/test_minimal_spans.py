from cdecr.io.corpora.minimal_spans import reduce_to_minimal_spans


def parse_sentence(text):
    """Return the CoNLL-U rows of the words in `text`, each given as FORM/UPOS/HEAD/RELATION."""
    words = (word.split("/") for word in text.split())
    return [["_", form, "_", tag, "_", "_", head, relation, "_", "_"] for form, tag, head, relation in words]


def test_minimal_spans_are_heads_or_names():
    sentences = [
        parse_sentence("The/DET/3/det old/ADJ/3/amod ferry/NOUN/4/nsubj sank/VERB/0/root"),
        parse_sentence("Mayor/PROPN/2/nmod:desc Tobin/PROPN/0/root Rusk/PROPN/2/flat and/CCONJ/5/cc I/PRON/2/conj"),
    ]
    mentions = [(0, 2, "ferry"), (3, 3, "verb"), (4, 6, "rusk"), (4, 8, "coordination"), (8, 8, "speaker")]
    assert reduce_to_minimal_spans(sentences, mentions) == [(2, 2, "ferry"), (5, 6, "rusk"), (8, 8, "speaker")]
