"""The conflict rules, on invented text. `[word]` marks a mention, and `[word|x]` one whose pair is asserted."""

import datetime
import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cdecr.data.collection import Collection
from cdecr.data.document import Document, DocumentMention
from cdecr.data.sentence_splitting import split_sentences
from cdecr.models.events.conflicts import detection
from cdecr.models.events.conflicts.detection import CONFLICT_KINDS, find_conflicts

CASES_DIRECTORY = Path(__file__).parents[3] / "cases"
# The spans that the pretrained trigger detector marks in the case files.
CASE_TRIGGERS = re.compile(
    r"\b(arrested|stop|charged|drunken driving|booked|released|resigned|said|shot|killed|beat|go|top|scored|sent off"
    r"|deserved|win|reached|cup|final|victory|headed|decisive goal|extra|time|defeat|ends|fire|destroyed|injured"
    r"|recalled|hospitalized|eating|problem|discovered|routine|inspection|halted|production|notified)\b"
)
MARKUP = re.compile(r"([^\[]*)(?:\[([^\]|]+)(\|x)?\])?")
TUESDAY = "2031-03-04"
FIRE = "A [fire|x] [destroyed] a warehouse in Harnby on Monday. Two workers were [injured]."


def build_document(doc_id, marked_text, date=None, title=None):
    text = ""
    mentions = []
    for prefix, trigger, target_mark in MARKUP.findall(marked_text):
        text += prefix
        if trigger:
            mentions.append(DocumentMention(f"m{len(mentions)}{target_mark}", len(text), len(text) + len(trigger)))
            text += trigger
    return Document(doc_id, text, split_sentences(text), mentions, title, date and datetime.date.fromisoformat(date))


def find_cross_document_conflicts(first, second):
    collection = Collection.from_documents([first, second])
    doc_indices = collection.mentions.doc_index.to_numpy()
    return find_conflicts(collection, *np.nonzero(doc_indices[:, None] < doc_indices))


def find_target_kinds(*documents):
    collection = Collection.from_documents(documents)
    rows = np.flatnonzero(collection.mentions.mention_id.str.endswith("|x"))
    assert len(rows) == 2
    conflicts = find_conflicts(collection, rows, rows[::-1])
    assert conflicts.iloc[0].equals(conflicts.iloc[1])
    return {kind for kind in CONFLICT_KINDS if conflicts[kind][0]}


def read_case(name):
    records = map(json.loads, (CASES_DIRECTORY / f"{name}.jsonl").read_text("utf-8").splitlines())
    return [
        build_document(record["id"], CASE_TRIGGERS.sub(r"[\1]", record["text"]), record["date"], record.get("title"))
        for record in records
    ]


@pytest.mark.parametrize(
    "name",
    ["two-matches", "two-matches-long", "shootings-30-years-apart", "two-recalls", "blotter-two-men", "two-places"],
)
@pytest.mark.parametrize("metadata", [{}, {"date": datetime.date(2031, 3, 4)}, {"date": None, "title": None}])
def test_case_vetoes_all_pairs(name, metadata):
    documents = [replace(document, **metadata) for document in read_case(name)]
    assert find_cross_document_conflicts(*documents).any(axis=1).all()


def test_case_denied_has_polarity_conflict():
    assert find_cross_document_conflicts(*read_case("denied")).polarity.tolist() == [True, False]


INJURIES = " Two workers were [injured]. The cause is under [investigation]."
BAIL = " He was [charged] with [theft] and [released] on bail."


@pytest.mark.parametrize("date", [TUESDAY, None])
@pytest.mark.parametrize(
    ("first", "second", "shared_text"),
    [
        ("A depot in Harnby was [gutted] by [fire].", "A depot in Port Senn was [gutted] by [fire].", INJURIES),
        ("A [fire] in Harnby [destroyed] a mill.", "A [blaze] [gutted] a mill in Lindow.", INJURIES),
        ("A [fire] [destroyed] a Harnby mill.", "A [fire] [destroyed] a Port Senn mill.", INJURIES),
        ("In Harnby, a bus [crashed] on Monday.", "In Lindow, a bus [crashed] on Monday.", INJURIES),
        ("A bus [crashed] on Monday in Peru.", "A bus [crashed] on Monday in northern Kenya.", INJURIES),
        ("A bus [crashed] on Mill Road in Harnby.", "A bus [crashed] on Quay Road in Harnby.", INJURIES),
        ("A bus [crashed] in Harnby on Monday.", "A bus [crashed] in Harnby on Friday.", INJURIES),
        ("A bus [crashed] on March 3, 2029.", "A bus [crashed] on 9 June 2030.", INJURIES),
        ("Flight 212 [crashed] on Monday.", "Flight 870 [crashed] on Monday.", INJURIES),
        ("Two died when a mill [exploded] in Harnby.", "Two died when a mill [exploded] in Lindow.", INJURIES),
        ("Joris Malk, 34, of Harnby, was [arrested].", "Police have [arrested] Piet Orsk in Harnby.", BAIL),
        ("Police [said] Joris Malk was [detained].", "Police [said] Monday that Piet Orsk was [detained].", BAIL),
        ("Police [arrested] a 34-year-old man.", "A 58-year-old man was [arrested].", BAIL),
        ("A 34-year-old Harnby man was [arrested].", "A 58-year-old Harnby man was [arrested].", BAIL),
        ("Police [arrested] a man, Joris Malk, today.", "Police [arrested] a man, Piet Orsk, today.", BAIL),
        ("Joris Malk was [arrested] after the [crash].", "Piet Orsk was [arrested] after a [burglary].", BAIL),
        ("Trout was [recalled] by Norline Foods.", "Quillon Foods is [recalling] its cheese.", INJURIES),
        ("Norline [announced] a [recall] of trout.", "Quillon [announced] a [recall] of cheese.", INJURIES),
        ("Norline [said] it was [recalling] trout.", "Quillon [said] it was [recalling] cheese.", INJURIES),
        ("HARNBY (AP) \u2014 A mill [burned] down.", "LINDOW (AP) \u2014 A mill [burned] down.", INJURIES),
        ("A mill [burned] in Harnby.", "A mill [burned] in the Australian town of Port Senn.", INJURIES),
        ("The Harnby council [passed] a budget.", "The Lindow council [passed] a budget.", " Two [objected]."),
        ("A Harnby man was [held]. Malk was [fined].", "A Harnby man was [held]. Orsk was [fined].", BAIL),
        ("Norline has [recalled] trout.", "Quillon has [withdrawn] cheese.", INJURIES),
        ("Harnby [beat] Lindow.", "Harnby were [beaten] by Lindow.", " The coach [praised] the fans."),
        ("Harnby [won] 3-1 at Lindow.", "Harnby [won] 2-0 at Lindow.", " The coach [praised] the fans."),
    ],
)
def test_paraphrase_vetoes_all_pairs(first, second, shared_text, date):
    documents = build_document("a", first + shared_text, date), build_document("b", second + shared_text, date)
    assert find_cross_document_conflicts(*documents).any(axis=1).all()


@pytest.mark.parametrize(
    ("text", "later_date"),
    [
        ("A [fire] [destroyed] a warehouse in Harnby on Monday.", "2031-03-18"),
        ("A [fire] [destroyed] a warehouse in Harnby yesterday.", "2031-03-11"),
        ("A [fire] has [destroyed] a warehouse in Harnby.", "2033-03-04"),
        ("A [fire] [destroyed] the old warehouse on the Harnby [waterfront].", "2033-03-04"),
        ("The [death] toll [rose] to five after a [fire] in Harnby on Monday.", "2033-03-04"),
    ],
)
def test_distant_dates_veto_all_pairs(text, later_date):
    documents = build_document("a", text + INJURIES, TUESDAY), build_document("b", text + INJURIES, later_date)
    assert find_cross_document_conflicts(*documents).any(axis=1).all()


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("A Harnby warehouse [reopened] on Friday, two years after a [fire|x] [destroyed] it.", "2033-03-12"),
        (
            "A man was [sentenced] on Friday for [setting] the [fire|x] that [destroyed] a Harnby warehouse.",
            "2033-03-12",
        ),
        ("A man was [jailed] on Friday over a [fire|x] that [destroyed] a warehouse in Harnby.", "2033-03-12"),
        ("A Harnby warehouse [destroyed] by [fire|x] has [reopened].", "2033-03-12"),
        ("A [fire|x] [destroyed] a warehouse in Harnby in March 2031. It [reopened] today.", "2033-03-12"),
        ("A Harnby warehouse [reopened] on Friday. It had been shut since the [blaze|x].", "2033-03-12"),
        ("A new Harnby warehouse [opened] on Friday. The old one was lost in a [fire|x].", "2033-03-12"),
        ("A Harnby warehouse [reopened] on Friday. A [fire|x] [destroyed] it in 2031.", "2033-03-12"),
        ("A [fire] [destroyed] a mill in Lindow on Friday. The 2031 Harnby [fire|x] was smaller.", "2033-03-12"),
        ("A [fire] [destroyed] a mill in Lindow today. It was larger than the Harnby [fire|x].", "2031-03-06"),
        ("Police [said] on Thursday that a [fire|x] [destroyed] a Harnby warehouse.", "2031-03-06"),
        ("Monday's [fire|x] [destroyed] a warehouse in Harnby, Ohio, and [injured] five.", "2031-03-06"),
        ("A [fire|x] [destroyed] a warehouse in Ohio early Tuesday.", TUESDAY),
        ("A [fire|x] [destroyed] a warehouse on Mill Road yesterday, Anna Vell [said].", TUESDAY),
        ("A [fire|x] [destroyed] a warehouse in Harnby last week.", "2031-03-12"),
        ("The [fire|x] may have been [set] on purpose.", TUESDAY),
        ("If the [fire|x] was [set] on purpose, police will [act].", None),
    ],
)
def test_same_fire_has_no_conflict(text, date):
    assert find_target_kinds(build_document("a", FIRE, TUESDAY), build_document("b", text, date)) == set()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("A [quake] [killed|x] 12 people in Harnby.", "A [quake] [killed|x] at least 40 people in Harnby."),
        ("Five [died] Monday after a bus [crashed|x].", "A sixth person [died] Friday after a bus [crashed|x]."),
        ("[Hurricane Ida|x] [killed] five in Harnby.", "[Hurricane Ida|x] [killed] two in Lindow."),
        ("Olwen [condemned] the [attack|x].", "Orsk [condemned] the [attack|x]."),
        ("Mayor Petra Olwen [resigned|x].", "Olwen [resigned|x] on Monday."),
        ("Police [arrested|x] Anna Baker.", "Ms. Baker was [arrested|x] by Detective Orsk."),
        ("Norline Frozen Foods [recalled|x] trout.", "NFF [recalled|x] trout."),
        ("Workers [protested|x] on Monday.", "Protesters [protested|x] on Thursday."),
        ("Joris Malk was [shot|x].", "Piet Orsk [shot|x] a man."),
        ("Harnby [beat|x] Lindow 3-1.", "Lindow [lost|x] 1-3 to Harnby."),
        ("Olwen [met|x] Orsk.", "Orsk [met|x] Olwen."),
        ("The council will [vote|x] on Thursday.", "The council [voted|x] on Thursday."),
        ("Olwen did not [resign|x] until Monday.", "Olwen [resigned|x] on Monday."),
        ("Olwen has not [resigned|x].", "Olwen never [resigned|x]."),
        ("Malk was [arrested] after a [fire|x] in Harnby.", "Orsk was [injured] in a [fire|x] in Harnby."),
    ],
)
def test_same_event_has_no_conflict(first, second):
    assert find_target_kinds(build_document("a", first, TUESDAY), build_document("b", second, TUESDAY)) == set()


def test_title_counts_as_name_occurrence():
    first = build_document("a", "Norline [recalled|x] trout.", title="Recall at Quillon's subsidiary")
    assert find_target_kinds(first, build_document("b", "Quillon [recalled|x] trout.")) == set()


@pytest.mark.parametrize(
    ("text", "expected_kind"),
    [
        ("Olwen hasn't [resigned|x].", "polarity"),
        ("Olwen won\u2019t [resign|x].", "polarity"),
        ("Olwen [denied] that she had [resigned|x].", "polarity"),
        ("Olwen [denied] on Monday that she had [resigned|x].", "polarity"),
        ("Olwen [denied] she had [resigned|x].", "polarity"),
        ("Olwen [denied] [reports] that she [resigned|x].", "polarity"),
        ("Olwen [denied] [resigning|x].", "polarity"),
        ("Olwen [refused] to [resign|x].", "polarity"),
        ("Olwen has no [plans] to [resign|x].", "polarity"),
        ("Olwen has no intention of [resigning|x].", "polarity"),
        ("There has been no [resignation|x].", "polarity"),
        ("Nobody [resigned|x].", "polarity"),
        ("Olwen could [resign|x].", "modality"),
        ("If Olwen [resigns|x], a [vote] follows.", "modality"),
        ("If Mayor Olwen were to [resign|x], a [vote] would follow.", "modality"),
        ("In the event of a [resignation|x], a [vote] follows.", "modality"),
        ("Aides discussed a possible [resignation|x].", "modality"),
        ("Mayors often [resign|x] in spring.", "modality"),
        ("[Resignations|x] are common in spring.", "modality"),
    ],
)
def test_nonfactual_mention_conflicts(text, expected_kind):
    factual = "Olwen [resigned|x] on Monday."
    assert find_target_kinds(build_document("a", factual), build_document("b", text)) == {expected_kind}
    assert find_target_kinds(build_document("a", f"{factual} {text}")) == {expected_kind}


def test_zero_pairs():
    no_rows = np.zeros(0, int)
    conflicts = find_conflicts(Collection.from_documents([build_document("a", "Nothing.")]), no_rows, no_rows)
    assert conflicts.dtypes.to_dict() == dict.fromkeys(CONFLICT_KINDS, bool)
    assert conflicts.empty


def test_long_sentence():
    text = "Malk shot Orsk in Harnby on Monday , and " * 3000
    mentions = [DocumentMention(f"m{match.start()}", *match.span()) for match in re.finditer("shot", text)]
    collection = Collection.from_documents([Document("a", text, [(0, len(text))], mentions)])
    rows = np.arange(len(mentions))
    assert not find_conflicts(collection, rows, rows[::-1]).any(axis=None)


WORDS = "Malk Harnby was shot not if a the fire in on by of to , . 's 34 3-1 2012 Monday May last year who ² \u0663 -"


@settings(max_examples=25)
@given(
    st.lists(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=20), min_size=1, max_size=3),
    st.none() | st.dates(),
    st.randoms(),
)
def test_arbitrary_spans_give_symmetric_result(word_lists, date, rng):
    documents = []
    for index, text in enumerate(map(" ".join, word_lists)):
        spans = {tuple(sorted(rng.sample(range(len(text) + 1), 2))) for _ in range(6)}
        mentions = [DocumentMention(str(span), *span) for span in spans]
        documents.append(Document(str(index), text, split_sentences(text), mentions, date=date))
    collection = Collection.from_documents(documents)
    first, second = np.triu_indices(len(collection.mentions))
    assert find_conflicts(collection, first, second).equals(find_conflicts(collection, second, first))


def test_chunk_size_does_not_affect_result(monkeypatch):
    other_fire = FIRE.replace("Harnby on Monday", "Orlwick on Friday")
    documents = build_document("a", FIRE, TUESDAY), build_document("b", other_fire, TUESDAY)
    expected = find_cross_document_conflicts(*documents)
    monkeypatch.setattr(detection, "CHUNK_PAIRS", 2)
    assert expected.location.any()
    assert find_cross_document_conflicts(*documents).equals(expected)
