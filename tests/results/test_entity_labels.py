import numpy as np
import pandas as pd
import pytest

from cdecr.results.entity_labels import DESCRIPTION, NAME, PRONOUN, label_entities


@pytest.mark.parametrize(
    ("texts", "label", "form"),
    [
        (["Malk", "he", "he", "Joris Malk", "Malk's", "the captain"], "Joris Malk", NAME),
        (["Joris Malk"] * 5 + ["Ferry Captain Joris Malk"], "Joris Malk", NAME),
        (["the Bank of\nTolmar", "the bank", "the bank"], "Bank of Tolmar", NAME),
        (["Émile Żak", "a baker"], "Émile Żak", NAME),
        (["Police", "police", "it"], "police", DESCRIPTION),
        (["a ferry", "the ferry", "the old ship"], "ferry", DESCRIPTION),
        (["He", "who", "He"], "He", PRONOUN),
        (["US", "us"], "US", NAME),
        (["Tolmar Mall in the old town"], "Tolmar Mall", NAME),
        (["Fox News", "MSNBC and Fox News"], "Fox News", NAME),
        (["WHO"], "WHO", NAME),
        (["'s"], "'s", PRONOUN),
    ],
)
def test_label_is_fullest_frequent_name(texts, label, form):
    for ordered_texts in (texts, texts[::-1]):
        labels = label_entities(np.zeros(len(texts), int), np.arange(len(texts)), pd.Series(ordered_texts))
        assert labels.to_numpy().tolist() == [[label, form]]
