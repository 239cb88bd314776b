"""Sample files of each input format, as other programs write them."""

import datetime
import io
import json
import zipfile

import openpyxl

from cdecr.data.article import Article


def build_conllu(*rows):
    """Return CoNLL-U text. Each of `rows` is `ID FORM MISC`, a comment or an empty line."""
    lines = []
    for row in rows:
        if row[:1].isdigit():
            node_id, form, misc = row.split()
            lines.append("\t".join([node_id, form, *["_"] * 7, misc]))
        else:
            lines.append(row)
    return "".join(f"{line}\n" for line in lines)


def build_workbook(number_formats=None, **sheets):
    """Return an xlsx file with the rows of each of `sheets`, and with `number_formats` by cell address."""
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for address, number_format in (number_formats or {}).items():
            sheet[address].number_format = number_format
    buffer = io.BytesIO()
    workbook.save(buffer)
    return buffer.getvalue()


def build_zip(members):
    """Return a zip archive of `members`, a mapping from name to text."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return buffer.getvalue()


CONLL = (
    "#begin document (nw/a); part 001\nnw/a 1 0 Ann NNP (1)\nnw/a 1 1 left VB -\n\n"
    "nw/a 1 0 She PRP (1)\n#end document\n"
)
GVC_CONLL = (
    "#begin document (a);\na.DCT\t2016-12-04\tDCT\t-\na.t1.1\tAnn\tTITLE\t(7\na.t1.2\tleft\tTITLE\t7)\n#end document\n"
)
CONLLU = build_conllu(
    "# newdoc id = a",
    "# global.Entity = eid-etype-head",
    "1 She Entity=(e1-person-1)",
    "2-3 didn't _",
    "2 did _",
    "3 n't _",
    "4 give Entity=(e2[1/2]-event-1)",
    "4.1 # Entity=(e1-person-1)",
    "5 it _",
    "6 up Entity=(e2[2/2]-event-1)|SpaceAfter=No",
    "7 . _",
    "",
    "# newdoc id = b",
    "1 Her Entity=(e3-event-2(e1-person-1)",
    "2 win Entity=e3)",
)
BRAT_TEXT = "🔥 Ann gave it up.\r\nShe quit."
BRAT = (
    "T1\tPerson 2 5\tAnn\nT2\tQuit 6 10;14 16\tgave up\nT3\tPerson 19 22\tShe\nT4\tQuit 23 27\tquit\n"
    "E1\tQuit:T2 Agent:T1\nE2\tQuit:T4\nR1\tCoreference Arg1:T3 Arg2:T1\n*\tEquiv E1 E2\nA1\tNegated E1\n"
)
LITBANK_BRAT = "MENTION\tT1\t0\t1\t0\t1\tAnn\tPER\tPROP\nMENTION\tT2\t1\t0\t1\t0\tShe\nCOREF\tT1\tAnn-0\n"
CAT = """<Document doc_name="a.xml">
<token t_id="1" sentence="0">Ann</token><token t_id="2" sentence="0">gave</token>
<token t_id="3" sentence="0">it</token><token t_id="4" sentence="0">up</token><token t_id="5" sentence="0">.</token>
<Markables><HUMAN_PART_PER m_id="1"><token_anchor t_id="1"/></HUMAN_PART_PER>
<ACTION_OCCURRENCE m_id="2"><token_anchor t_id="2"/><token_anchor t_id="4"/></ACTION_OCCURRENCE>
<ACTION_OCCURRENCE m_id="3" instance_id="ACT1"/></Markables>
<Relations><CROSS_DOC_COREF r_id="9" note="ACT1"><source m_id="2"/><target m_id="3"/></CROSS_DOC_COREF></Relations>
</Document>"""
WEC = json.dumps(
    [
        {
            "coref_chain": 7,
            "doc_id": "Tolmar",
            "mention_id": mention_id,
            "mention_context": context.split(),
            "tokens_number": token_indices,
        }
        for mention_id, context, token_indices in [
            (0, "The great fire ended . It rained .", [1, 2]),
            (1, "A blaze .", [1]),
        ]
    ]
)
RS3 = """<rst><header><relations><rel name="list" type="multinuc"/><rel name="cause" type="rst"/></relations></header>
<body><segment id="1" parent="5" relname="cause">It rained ,</segment>
<segment id="2" parent="5" relname="list">so we ran</segment><segment id="3" parent="5" relname="list">and hid</segment>
<segment id="4" parent="5" relname="list">and ate .</segment><group id="5" type="multinuc" parent="6" relname="span"/>
<group id="6" type="span"/><signals><signal source="1" tokens="4"/></signals></body></rst>"""
DIS = "( Root ( Nucleus (rel2par span) (text _!We ran_!) ) ( Satellite (rel2par purpose) (text _!to hide ._!) ) )"
JSONL = '{"text": "A fire.", "token_spans": [[[0, 1], [2, 7]]], "discourse_tree": {"starts": [0, 2]}}'

DATE = datetime.date(2024, 3, 15)
SHEET_ROWS = [
    ["News of the week"],
    [],
    [" ID ", "Date", "Text"],
    [7, DATE, "Fire_x000D_\nspread."],
    [],
    ["NA", "15/3/24", "Quake."],
]
SHEET_NUMBER_FORMATS = {"A4": "000"}
CSV = 'id,date,text,source\n007,2024-03-15,"A ""big"" fire.\n\n🔥 Zoë fled.",wire\nNA,2024-01-02,A quake.,post\n'
CSV_ARTICLES = [
    Article(id="007", date=DATE, text='A "big" fire.\n\n🔥 Zoë fled.', columns={"source": "wire"}),
    Article(id="NA", date=datetime.date(2024, 1, 2), text="A quake.", columns={"source": "post"}),
]

# By file name. Reading a.ann also needs `BRAT_TEXT` in a.txt.
TEXT_SAMPLES = {
    "a.conll": CONLL,
    "a.conllu": CONLLU,
    "a.ann": BRAT,
    "a.xml": CAT,
    "a.json": WEC,
    "a.rs3": RS3,
    "a.dis": DIS,
    "a.csv": 'id,date,text,mentions\n1,3/15/24,"A fire.","[{""id"": 1, ""start"": 2, ""end"": 6}]"\n',
    "a.jsonl": JSONL,
}
