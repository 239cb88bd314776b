import pytest

from cdecr.data.content_filter.language import detect_language


@pytest.mark.parametrize(
    "text",
    [
        "",
        "A fire.",
        "3-1",
        "OLWEN URGES CAUTION",
        "Atl\xe9tico Tolmar beat Deportivo La Arena 3-1.",
        "Quake hits coastal villages, dozens injured",
        'The crowd shouted "no pasar\xe1n" and blocked the road.',
    ],
)
def test_english_is_default(text):
    assert detect_language(text) == "en"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ein Feuer hat am Montag die M\xfchle zerst\xf6rt.", "de"),
        ("Un incendie a d\xe9truit le moulin lundi.", "fr"),
        ("Een brand heeft maandag de molen verwoest. " * 100, "nl"),
        ("UN INCENDIO HA DISTRUTTO IL MULINO E DUE OPERAI SONO RIMASTI FERITI", "it"),
        ("Пожар уничтожил мельницу.", "ru"),
        ("周一的一场大火烧毁了这家工厂。", "zh"),
    ],
)
def test_detects_other_languages(text, expected):
    assert detect_language(text) == expected
