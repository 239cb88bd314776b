import pytest

from cdecr.io.corpora.dependency_roles import NO_ROLE, derive_roles


def build_rows(sentence):
    """Each word of `sentence` is FORM/UPOS/XPOS/HEAD/DEPREL, where DEPREL is the enhanced relation."""
    rows = []
    for word in sentence.split():
        form, tag, fine_tag, head, relation = word.split("/")
        rows.append(["_", form, form, tag, fine_tag, "_", head, relation.split(":")[0], f"{head}:{relation}", "_"])
    return rows


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        pytest.param(
            "Joris/PROPN/_/3/nsubj Malk/PROPN/_/1/flat tow/VERB/_/0/root fuel/NOUN/_/5/compound ship/NOUN/_/3/obj",
            {"Joris Malk": {"agent"}, "ship": {"patient"}},
            id="active",
        ),
        pytest.param(
            "Malk/PROPN/_/3/nsubj:pass captain/NOUN/_/1/appos hold/VERB/VBN/0/root police/NOUN/_/3/obl:agent",
            {"Malk": {"patient"}, "captain": {"patient"}, "police": {"agent"}},
            id="passive",
        ),
        pytest.param(
            "Malk/PROPN/_/2/nsubj die/VERB/_/0/root Brask/PROPN/_/2/obl:in bed/NOUN/_/2/obl:in",
            {"Malk": {"patient"}, "Brask": {"location"}, "bed": {"location", "patient", "none"}},
            id="unaccusative",
        ),
        pytest.param("ship/NOUN/_/0/root tow/VERB/VBN/1/acl", {"ship": {"patient"}}, id="participle"),
    ],
)
def test_roles_follow_dependencies(sentence, expected):
    rows = build_rows(sentence)
    roles_by_text = {
        " ".join(row[1] for row in rows[first_word : last_word + 1]): roles
        for _, first_word, last_word, roles in derive_roles(rows)
        if roles != NO_ROLE
    }
    assert roles_by_text == expected
