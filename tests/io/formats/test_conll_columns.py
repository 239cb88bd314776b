import pytest

from tests.io.helpers import assert_read_error, describe_mentions, read_articles, read_with_warnings

TOKENS = [("The", "DT", "(1"), ("mill", "NN", "1)"), ("#burned", "VBD", "-"), ("it", "PRP", "(1)")]


def format_document(row_template):
    """Return a CoNLL file of `TOKENS`, with each row formatted by `row_template`."""
    rows = [
        row_template.format(number=number, word=word, tag=tag, brackets=brackets)
        for number, (word, tag, brackets) in enumerate(TOKENS, 1)
    ]
    return "\n".join(["#begin document (d); part 000", *rows, "", "#end document", ""])


@pytest.mark.parametrize("separator", [" ", "\t", "   "])
@pytest.mark.parametrize(
    "row_template",
    [
        "{word} {brackets}",
        "{word} {tag} B-NP O {brackets}",
        "{number} {word} {brackets}",
        "{number} {word} {tag} {brackets}",
        "{number} {word} lemma _ {tag} _ _ _ 0 _ root _ _ _ _ _ {brackets}",
        "t{number} {word} {tag} {brackets}",
        "d {word} {brackets}",
        "d {number} {word} {tag} {brackets}",
        "d 0 {number} {word} {brackets}",
        "d 0 0 {word} {tag} {brackets}",
        "d - - {word} - - {brackets}",
        "17 0 {number} {word} {tag} * - - - - * {brackets}",
        "7 7_0 d 0 {number} {word} {brackets}",
        "7 7 1 0 {number} {word} True {brackets}",
    ],
)
def test_layout_is_detected(write_file, row_template, separator):
    [article] = read_articles(write_file("a.conll", format_document(row_template.replace(" ", separator))))
    assert article.text == "The mill #burned it"
    assert [text for text, _, _ in describe_mentions(article)] == ["The mill", "it"]


@pytest.mark.parametrize(
    ("row_template", "pattern"),
    [
        ("topic/all {brackets}", "repeated values"),
        ("d 0 {number} {brackets}", "numbers or ids"),
        ("evt 0 {number} 1_2ecb.xml_{number} {brackets}", "numbers or ids"),
        ("d 0 {number} [WORD] {tag} * - - - - * {brackets}", "placeholders"),
        ("{number} _ {tag} {brackets}", "placeholders"),
        ("{number} {tag} {word} {brackets}", "tags"),
        ("{word} {tag} B-PER", "not coreference"),
        ("{number} {brackets} {word}", "not coreference"),
        ("{word} {number}", "not coreference"),
    ],
)
def test_unknown_layout_is_rejected(write_file, row_template, pattern):
    assert_read_error(write_file("a.conll", format_document(row_template)), f"line 2: .*{pattern}")


def test_ragged_rows_are_rejected(write_file):
    text = format_document("{word} {brackets}").replace("mill", "paper mill")
    assert_read_error(write_file("a.conll", text), "line 3: the row has 3 columns")


def test_tab_separated_word_may_contain_space_or_be_blank(write_file):
    text = format_document("7\t7_0\td\t0\t{number}\t{word}\tTrue\t{brackets}")
    text = text.replace("mill", "paper mill").replace("#burned", " ")
    [article], warnings = read_with_warnings(write_file("a.conll", text))
    assert article.text == "The paper mill it"
    assert "1 blank token(s)" in warnings[0]
