import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdecr.data.collection import Collection
from cdecr.data.document import Document, DocumentMention
from cdecr.data.labels import build_label_table
from cdecr.results.event_labels import label_events
from tests.helpers import make_document


def label_documents(documents):
    collection = Collection.from_documents(documents)
    event_indices = collection.get_cluster_ids(build_label_table(documents))
    return label_events(collection, np.arange(len(event_indices)), event_indices, np.ones(len(event_indices)))


def label_texts(*texts):
    return label_documents([make_document(text, str(index)) for index, text in enumerate(texts)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"Residents [burned] down the station in\nTolmar," he said.', "Residents burned down the station in Tolmar"),
        ("TOLMAR (Wire) - But police said the ferry [sank] near Tessel.", "The ferry sank near Tessel"),
        ("The ferry Ora, which [sank] near Tessel, was old.", "The ferry Ora sank near Tessel"),
        ("Joris Malk, the captain of the ferry, was [detained] in Senn.", "Joris Malk was detained in Senn"),
        ("Joris Malk was arrested and [charged] with fraud.", "Joris Malk was charged with fraud"),
        ("Joris Malk was [arrested] in Senn and charged with fraud.", "Joris Malk was arrested in Senn"),
        ("Protests over the [death] of Ana Reyl in custody have spread.", "The death of Ana Reyl in custody"),
        ("She mocked the 2031 presidential [election] again.", "The 2031 presidential election"),
        ("They studied the [collapse] of the Lindow dam.", "The collapse of the Lindow dam"),
        ("Later the mayor imposed a [curfew] in Tolmar.", "The mayor imposed a curfew in Tolmar"),
        ("Quill [said] the budget was unfair, but few agreed.", "Quill said the budget was unfair"),
        ("The dam collapsed, [flooding] three villages.", "The dam collapsed, flooding three villages"),
        (
            "Marta Quill [blamed] the council for 'chaos and waste.",
            "Marta Quill blamed the council for chaos and waste",
        ),
        ("[Fire]", "Fire"),
        ("Marta Quill on Monday [resigned] as mayor last week.", "Marta Quill resigned as mayor"),
        ("She spoke at a large [rally] Monday night in Tolmar.", "A large rally in Tolmar"),
        ("The mill has [burned] for a week in Tolmar.", "The mill has burned for a week in Tolmar"),
        ("Marta Quill [won] on Super Tuesday.", "Marta Quill won on Super Tuesday"),
        ("They mourned the attack in Tolmar that [killed] two men.", "The attack in Tolmar killed two men"),
        ("Malk is a pilot in Senn and [flew] to Tolmar.", "Malk flew to Tolmar"),
    ],
)
def test_label_is_clause_or_noun_phrase(text, expected):
    assert label_texts(text) == [expected]


def test_label_avoids_pronouns_questions_and_wrong_mentions():
    texts = [
        "He [died|a] in custody.",
        "Why do we think that Ana Reyl [died|a] in police custody?",
        "Ana Reyl [died|a] in police custody, officials said.",
        "Angry students [marched|a] through the centre of Tolmar.",
    ]
    assert label_texts(*texts) == label_texts(*reversed(texts)) == ["Ana Reyl died in police custody"]


def test_events_get_distinct_labels():
    labels = label_texts(
        *(f"A gunman [attacked|a] the Tolmar market. Report {index} follows." for index in range(3)),
        "A gunman [attacked|b] the Tolmar market.",
        "The second [raid|b] began.",
    )
    assert sorted(labels) == ["A gunman attacked the Tolmar market", "The second raid"]


@pytest.mark.parametrize(
    ("second_text", "expected"),
    [
        ("Tolmar mourns because two miners were [killed|a].", "Two miners were killed (Tolmar)"),
        ("Senn mourns because two miners were [killed|a].", "Two miners were killed"),
    ],
)
def test_nameless_label_gets_shared_location(second_text, expected):
    assert label_texts("Quill spoke in Tolmar, where two miners were [killed|a].", second_text) == [expected]


def test_shared_name_is_not_always_location():
    texts = [f"{verb} in Quill's office, two miners were [killed|a]." for verb in ("Trapped", "Caught")]
    assert label_texts(*texts) == ["Two miners were killed"]


def test_label_length_is_bounded():
    [label] = label_texts("mill " * 5000 + "[fire]" + " in town" * 5000)
    assert len(label.split()) < 50


@given(st.data())
def test_label_contains_trigger(data):
    words = ["the", "Ora", "sank", "and", "who", "was", "fire", "of", "to", "said", "in", "flooding", "7"]
    punctuation = [",", '"', "'", "'s", "?", "\n", "—"]
    tokens = st.sampled_from(words + punctuation)
    text = data.draw(st.lists(tokens, min_size=1).map(" ".join) | st.text(min_size=1))
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    sentence_end = data.draw(st.integers(1, len(text)))
    [label] = label_documents([Document("a", text, [(0, sentence_end)], [DocumentMention("m", start, end, None)])])
    assert " ".join(text[start:end].split()).upper() in label.upper()
