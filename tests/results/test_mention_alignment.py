import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from cdecr.results.mention_alignment import DocumentAlignment

DOCUMENTS = pd.DataFrame({"doc_id": ["a", "b"], "text": ["A" * 20, "B" * 20]})
SPANS = st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 12), st.integers(1, 8)), max_size=8)


def align_documents(rows, previous_rows):
    tables = (pd.DataFrame(table_rows, columns=["doc_id", "text"]) for table_rows in (rows, previous_rows))
    return DocumentAlignment.from_documents(*tables).previous_indices.tolist()


def build_mentions(spans):
    rows = [(doc_id, start, start + length) for doc_id, start, length in spans]
    return pd.DataFrame(rows, columns=["doc_id", "start", "end"])


def compute_jaccard(span, other_span):
    first, second = (
        {(doc_id, start + index) for index in range(length)} for doc_id, start, length in (span, other_span)
    )
    return len(first & second) / len(first | second)


def test_documents_match_by_text_after_ids_shift():
    assert align_documents([("1", "New"), ("2", "A"), ("3", "B")], [("1", "A"), ("2", "B")]) == [-1, 0, 1]


def test_equal_texts_prefer_equal_ids():
    assert align_documents([("x", "A"), ("a", "A"), ("y", "A")], [("a", "A"), ("b", "A")]) == [1, 0, -1]


@given(SPANS, SPANS)
def test_mention_alignment_matches_brute_force(spans, previous_spans):
    alignment = DocumentAlignment.from_documents(DOCUMENTS[::-1], DOCUMENTS)
    matches = alignment.align_mentions(build_mentions(spans), build_mentions(previous_spans)).tolist()

    free_rows = list(range(len(previous_spans)))
    shifted_rows = []
    for row, span in enumerate(spans):
        expected = next((index for index in free_rows if previous_spans[index] == span), None)
        if expected is None:
            shifted_rows.append(row)
        else:
            assert matches[row] == expected
            free_rows.remove(expected)

    scores = {
        (row, previous_row): compute_jaccard(spans[row], previous_spans[previous_row])
        for row in shifted_rows
        for previous_row in free_rows
    }
    for (row, previous_row), score in scores.items():
        other_scores = [other for pair, other in scores.items() if (pair[0] == row) != (pair[1] == previous_row)]
        best_other_score = max(other_scores, default=0)
        if score > best_other_score:
            assert matches[row] == previous_row
        elif score < best_other_score or score == 0:
            assert matches[row] != previous_row
    matched_rows = [index for index in matches if index >= 0]
    assert len(set(matched_rows)) == len(matched_rows)
