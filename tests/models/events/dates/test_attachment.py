import pytest

from tests.models.events.dates.helpers import format_mention_dates

MONDAY = "2020-05-25"
FRIDAY = "2020-05-29"


@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        ("The mill [closed] on Monday.", [MONDAY]),
        ("On Monday, the mill [closed].", [MONDAY]),
        ("The mill [closed] at 9 p.m. Monday.", [MONDAY]),
        ("The mill will [close] on Friday.", [FRIDAY]),
        ("The mill is expected to [close] Friday.", [FRIDAY]),
        ("Police [said] Monday that the mill [closed] in 1992.", [MONDAY, "1992"]),
        ("Ames [told] the council Monday he [resigned].", [MONDAY, None]),
        ("Ames [said] in a [statement] on Monday that the mill [closed].", [MONDAY, MONDAY, None]),
        ("The mill [closed] on Monday after a storm [damaged] it.", [MONDAY, None]),
        ("A wall [collapsed] on Monday, [injuring] two guards.", [MONDAY, MONDAY]),
        ("The [fire] [happened] on Monday.", [MONDAY, MONDAY]),
        ("Ames was [found] [dead] on Monday.", [MONDAY, MONDAY]),
        ("Monday's [vote] ended before the miners arrived.", [MONDAY]),
        ("Ames [spoke] before Friday's [vote].", [None, None]),
        ("The [vote] is scheduled for Friday.", [FRIDAY]),
        ("The [vote] on Monday [angered] the miners.", [MONDAY, None]),
        ("Ames [recalled] the 1992 Tolmar [riots].", [None, "1992"]),
        ("Ames [recalled] the [riots] of 1992.", [None, "1992"]),
        ("Ames [criticized] Monday's [vote].", [None, MONDAY]),
        ("Ames [ordered] an [inquiry] on Monday.", [MONDAY, None]),
        ("Ames [served] from 1990 to 1992.", ["1990-01-01/1992-12-31"]),
        ("The mill [closed] over the weekend.", ["2020-05-23/2020-05-24"]),
        ("The mill [closed] in the 1960s.", ["1960-01-01/1969-12-31"]),
    ],
)
def test_expression_attaches_to_trigger(marked_text, expected):
    assert format_mention_dates(marked_text) == expected


@pytest.mark.parametrize(
    "marked_text",
    [
        "Ames [condemned] the [attack] on Monday.",
        "Prices have [risen] since Monday.",
        "The mill [closed] two days before Monday.",
        "The mill [closed] nearly two years ago.",
        "Miners [marched] on Friday and Monday.",
        "The mill did not [close] on Monday.",
        "The mill [hired] 1992 workers.",
        "Ames [met] Theresa May.",
        "Ames [joined] USA Today.",
        '"We [closed] it yesterday," Ames said.',
        "Ames [launched] a bid in 2024.",
        "Ames [joined] the effort to guard the November [election].",
    ],
)
def test_ambiguous_trigger_has_no_date(marked_text):
    assert not any(format_mention_dates(marked_text))
