import pytest

from cdecr.models.entities.features.surface_form import MentionForm, SurfaceForm


@pytest.mark.parametrize(
    ("text", "expected_head", "expected_form"),
    [
        ("Herself", "herself", MentionForm.HER),
        ("us", "us", MentionForm.US),
        ("US", "us", MentionForm.CAPITALIZED),
        ("the mayor of Tolmar", "mayor", MentionForm.DEFINITE),
        ("Ann Roe, the mayor", "roe", MentionForm.CAPITALIZED),
        ("her father's", "father", MentionForm.POSSESSED),
        ("a man who\nsang", "man", MentionForm.INDEFINITE),
        ("sheep", "sheep", MentionForm.BARE),
        ("🔥", "🔥", MentionForm.BARE),
    ],
)
def test_from_text_finds_head_and_form(text, expected_head, expected_form):
    surface_form = SurfaceForm.from_text(text)
    assert surface_form.head == expected_head
    assert surface_form.form == expected_form
    assert text[surface_form.head_offset :].lower().startswith(expected_head)
