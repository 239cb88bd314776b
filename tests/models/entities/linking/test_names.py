import pytest

from cdecr.models.entities.linking.names import Name, are_compatible, parse_other_name, parse_person_name

PROPER_WORDS = {"Rusk", "Aldwick", "U.S.", "US"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("former Aldwick Mayor Tobin Rusk's", Name("tobin rusk", "rusk")),
        ("Tobin H.W. Rusk of Aldwick", Name("tobin rusk", "rusk", "hw")),
        ("Tobin Rusk, Jr.", Name("tobin rusk jr")),
        ("Tobin van Rusk, 61", Name("tobin rusk", "rusk")),
        ("President Rusk", Name("rusk")),
        ("Rusk", Name("rusk")),
        ("Mrs. Rusk", Name("ms rusk")),
        ("Attorney General", Name()),
        ("Protesters", Name()),
        ("Rusk supporters", Name()),
        ("...", Name()),
    ],
)
def test_parse_person_name(text, expected):
    assert parse_person_name(text, PROPER_WORDS) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("at the Bank of Orlin", Name("bank of orlin", "bo")),
        ("Dunmore Tyres Ltd.", Name("dunmore tyres", "dt")),
        ("the U.S.", Name("us")),
        ("Aldwick, Maine", Name("aldwick", "", "ma")),
        ("Aldwick police", Name("aldwick police")),
        ("Police officers", Name()),
        ("City Council", Name()),
        ("a shop in Aldwick", Name()),
        ("...", Name()),
    ],
)
def test_parse_other_name(text, expected):
    assert parse_other_name(text, PROPER_WORDS, is_organization=True) == expected


@pytest.mark.parametrize(
    ("first_key", "second_key", "is_person", "expected"),
    [
        ("joe rusk", "joseph rusk", True, True),
        ("mara lee rusk", "mara rusk", True, True),
        ("ms rusk", "mara rusk", True, True),
        ("tobin rusk", "mara rusk", True, False),
        ("tobin rusk", "tobin rusk jr", True, False),
        ("quillon", "quillon systems", False, True),
        ("bo", "bank of orlin", False, True),
        ("holt united", "kolm united", False, False),
    ],
)
def test_are_compatible(first_key, second_key, is_person, expected):
    assert are_compatible(first_key, second_key, is_person) is expected
    assert are_compatible(second_key, first_key, is_person) is expected
