import datetime
from dataclasses import replace

import pytest

from cdecr.data.article import Article
from cdecr.data.content_filter.filtering import filter_content
from cdecr.data.document import DiscourseAnnotation
from cdecr.data.text_normalization import build_document
from tests.helpers import ROOT

CASES = ROOT / "tests" / "cases"
STORIES = {
    "Fire closes Tolmar mill": "A fire closed the Tolmar paper mill on Monday. Crews fought the flames until dawn.",
    "Rovers win the cup": "Senn Rovers beat Lindow United in the cup final. Their captain scored after the break.",
    "Council raises parking fees": "Arle council voted to raise parking fees. Shopkeepers protested outside the hall.",
    "Ferry runs aground": "The ferry Ora ran aground off Tessel in thick fog. Lifeboats rescued all ninety passengers.",
}
TEXTS = list(STORIES.values())
FOOTER_WITHOUT_CUE = (
    "The Gazette was founded in 1887 by a printer and merged with the Courier after the war. "
    "It won the regional press award last spring. Its owners sold the old printing works and moved to Quay Street."
)
WIRE_STORY = (
    "A landslide buried the railway near Kolm on Friday and derailed a freight train. The driver escaped with bruises. "
    "Engineers blamed weeks of heavy rain for the collapse. The line will stay shut for a month, the operator said."
)


def build_documents(texts, titles=None, day_step=0):
    return [
        build_document(
            Article(
                id=str(index),
                text=text,
                title=titles and titles[index],
                date=datetime.date(2031, 3, 4) + datetime.timedelta(index * day_step),
            )
        )
        for index, text in enumerate(texts)
    ]


def read_case(name):
    lines = (CASES / f"{name}.jsonl").read_text().splitlines()
    return [build_document(Article.model_validate_json(line)) for line in lines]


def filter_all(documents):
    return filter_content(documents, {document.id for document in documents})


def get_texts(result):
    return [" ".join(document.text.split()) for document in result.documents]


def assert_unchanged(documents):
    result = filter_all(documents)
    assert result.documents == documents
    assert result.warnings == []


def test_shared_footer_case():
    assert get_texts(filter_all(read_case("shared-footer"))) == [document.text for document in read_case("no-footer")]


def test_no_footer_case():
    assert_unchanged(read_case("no-footer"))


def test_boilerplate_case():
    documents = read_case("boilerplate")
    result = filter_all(documents)
    for original, filtered in zip(documents, result.documents, strict=True):
        assert filtered.sentences == original.sentences[:2]
        assert filtered.text == original.text[: original.sentences[1][1]].ljust(len(original.text))
    [warning] = result.warnings
    assert warning.startswith("4 boilerplate sentence(s)")
    assert warning.endswith("2 document(s): 'a', 'b'.")


def test_paywall_case():
    result = filter_all(read_case("paywall"))
    assert result.documents == []
    [warning] = result.warnings
    assert warning.startswith("3 document(s) with unrelated titles have one text")


def test_html_case():
    assert get_texts(filter_all(read_case("html"))) == [
        "A fire destroyed the Tolmar mill in Harnby on Monday. Two workers were injured.",
        "Petra Olwen won the Lindow chess title on Sunday.",
    ]


def test_spanish_case():
    result = filter_all(read_case("spanish"))
    assert result.documents == []
    assert result.warnings == ["2 document(s) are not English (detected: es), and so have no events: 'a', 'b'."]


@pytest.mark.parametrize(
    "boilerplate",
    [
        "Advertisement",
        "Get the evening briefing in your inbox. You can change your email settings later.",
        "Copyright \xa9 2031 Harnby Media. All rights reserved.",
        "READ MORE: Minister resigns after leaked memo",
        "Most read: Minister resigns. Storm floods the coast road.",
        "Related stories\n\nMinister resigns after leaked memo\n\nStorm floods coast road",
        "Follow us on Facebook.",
        "Ann Veld in Arle contributed to this report.",
        "(Reporting by Ann Veld; Editing by Jon Ruud)",
        "We use cookies to improve this site.",
        "Subscribe to continue reading.",
    ],
)
def test_cue_is_removed_from_single_article(boilerplate):
    documents = build_documents([f"{TEXTS[0]}\n\n{boilerplate}\n\nThe mill reopened on Friday."])
    assert get_texts(filter_all(documents)) == [f"{TEXTS[0]} The mill reopened on Friday."]


@pytest.mark.parametrize(
    "text",
    [
        "A fire.",
        "Thousands signed up for the trial and donated blood.",
        "Support for local journalism has collapsed.",
        "Like many users on Twitter, she was angry.",
        "The report was updated on Monday with two more deaths.",
        "This report is critical of council members.",
        "The publisher raised subscription prices and closed its newsletter.",
        "Visitors had to enable JavaScript to vote.",
        'The mayor was blunt. "We need help. Subscribe to our newsletter. Do it now."',
        "Click here to claim a refund, the fraudulent message said.",
    ],
)
def test_news_with_cue_words_is_kept(text):
    assert_unchanged(build_documents([text]))


@pytest.mark.parametrize(
    "text",
    [
        "Just a moment...\n\nEnable JavaScript and cookies to continue\n\nRay ID: 7f3a",
        "We have detected unusual activity from your network. To continue, please confirm you are not a robot.",
        "Access Denied\n\nYou don't have permission to access this server.",
        "You have reached your limit of free articles. Already a subscriber? We hope you enjoyed your visit.",
        "<div><script>track()</script></div>",
    ],
)
def test_stub_is_omitted(text):
    result = filter_all(build_documents([text]))
    assert result.documents == []
    [warning] = result.warnings
    assert "only boilerplate" in warning


def test_lead_before_paywall_is_kept():
    documents = build_documents(["A fire closed the mill. This article is for subscribers only."])
    assert get_texts(filter_all(documents)) == ["A fire closed the mill."]


def test_placeholder_without_cue_is_omitted():
    assert filter_all(build_documents([FOOTER_WITHOUT_CUE] * 4, list(STORIES))).documents == []


@pytest.mark.parametrize(("count", "titles"), [(2, list(STORIES)), (4, list(STORIES)), (3, None)])
def test_long_footer_without_cue_is_removed(count, titles):
    documents = build_documents([f"{text} {FOOTER_WITHOUT_CUE}" for text in TEXTS[:count]], titles)
    assert get_texts(filter_all(documents)) == TEXTS[:count]


def test_header_without_cue_is_removed():
    documents = build_documents([f"{FOOTER_WITHOUT_CUE} {text}" for text in TEXTS], list(STORIES))
    assert get_texts(filter_all(documents)) == TEXTS


def test_teaser_is_kept_in_linked_article():
    teaser = "A landslide derailed a freight train near Kolm."
    documents = build_documents([f"{text} {teaser}" for text in TEXTS] + [f"{teaser} {WIRE_STORY}"])
    assert get_texts(filter_all(documents)) == [*TEXTS, f"{teaser} {WIRE_STORY}"]


def test_appended_story_is_kept_under_matching_title():
    texts = [f"{text} {WIRE_STORY}" for text in TEXTS] + [WIRE_STORY]
    documents = build_documents(texts, [*STORIES, "Landslide derails train"])
    assert get_texts(filter_all(documents)) == [*TEXTS, WIRE_STORY]


REPRINTS = {
    "exact": [WIRE_STORY] * 3,
    "bylines": [
        f"{byline}\n\n{WIRE_STORY}"
        for byline in (
            "By Ann Veld, senior transport writer for the Harnby Gazette.",
            "By Jon Ruud, who covers regional affairs at Lindow Radio.",
            "Arle Courier staff and news agencies, Tessel bureau",
        )
    ],
    "introductions": [
        f"{introduction} {WIRE_STORY}"
        for introduction in (
            "Harnby commuters face long detours after the landslide near Kolm.",
            "Lindow farmers cannot ship their grain by freight train.",
            "Tourists bound for Tessel should expect delays.",
        )
    ],
    "additions": [f"{WIRE_STORY} {text}" for text in TEXTS[:3]],
    "truncations": [WIRE_STORY, WIRE_STORY.partition(". ")[2], WIRE_STORY.rpartition(" The line")[0]],
}


@pytest.mark.parametrize("name", REPRINTS)
@pytest.mark.parametrize("titles", [None, ["Landslide derails train", "Kolm railway shut", "Lucky escape"]])
@pytest.mark.parametrize("day_step", [0, 30])
def test_reprints_are_kept(name, titles, day_step):
    assert_unchanged(build_documents(REPRINTS[name], titles, day_step))


def test_footers_are_removed_from_reprints():
    documents = build_documents([f"{text} {FOOTER_WITHOUT_CUE}" for text in TEXTS] + TEXTS, list(STORIES) * 2)
    assert get_texts(filter_all(documents)) == TEXTS * 2


def test_shared_quotation_is_kept():
    quotation = '"Nobody saw this coming, and everybody is heartbroken," she said.'
    texts = [
        "Mayor Olwen toured the burned Tolmar mill on Tuesday.",
        "The Tolmar mill fire has cost 200 jobs, according to Mayor Olwen.",
        "Olwen promised aid to workers after the fire at the Tolmar mill.",
    ]
    assert_unchanged(build_documents([f"{text} {quotation}" for text in texts]))


def test_only_raw_documents_change():
    documents = read_case("shared-footer") + read_case("spanish")
    documents[1] = replace(documents[1], discourse=DiscourseAnnotation([0]))
    result = filter_content(documents, {"0", "1"})
    assert get_texts(result)[0] == read_case("no-footer")[0].text
    assert result.documents[1:] == documents[1:]


def test_result_ignores_ids_and_order():
    documents = build_documents([f"{text} {FOOTER_WITHOUT_CUE}" for text in TEXTS] + REPRINTS["introductions"])
    renamed = [replace(document, id=f"x{index}") for index, document in enumerate(reversed(documents))]
    assert get_texts(filter_all(renamed)) == get_texts(filter_all(documents))[::-1]
    assert filter_all(documents[::-1]).warnings == filter_all(documents).warnings
