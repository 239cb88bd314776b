from dataclasses import replace

from playwright.sync_api import expect

from cdecr.data.schemas import APPLIED_CORRECTIONS
from cdecr.io.corrections import read_corrections
from tests.results.report.helpers import (
    MARKUP_TEXT,
    has_horizontal_overflow,
    make_linked_result,
    make_news_result,
    make_result,
    set_route,
)

NO_ANCHOR = (None,) * 4
# The text of the article "a" starts with a character of two UTF-16 code units.
SHUT = ("a", 11, 15, "🔥 Ada Rusk [shut] the port in Tolmar.")
CLOSED = ("b", 10, 16, "The mayor [closed] it.")
SUED = ("b", 29, 33, "Dockers [sued] Rusk, then Rusk resigned.")


def click_button(page, name, index=0):
    page.get_by_role("button", name=name, exact=True).nth(index).click()


def enter_value(page, button_name, value):
    click_button(page, button_name)
    page.get_by_role("dialog").get_by_role("textbox").fill(value)
    click_button(page, "Save")


def download_corrections(page, directory):
    """Return the rows that `read_corrections` finds in the download."""
    set_route(page, "#corrections")
    with page.expect_download() as download:
        click_button(page, "Download corrections.csv")
    path = directory / download.value.suggested_filename
    download.value.save_as(path)
    return list(read_corrections(path).itertuples(index=False, name=None))


def add_corrections(result, rows, status="applied", cause=None):
    return replace(result, applied_corrections=APPLIED_CORRECTIONS.build_frame((*row, status, cause) for row in rows))


def test_download_has_every_action(open_report, tmp_path):
    note = f'=1+1, "twice";\n/ {MARKUP_TEXT}'
    page = open_report(make_linked_result(), "#event=e9")
    click_button(page, "Correct…")
    enter_value(page, "Set label", " Rusk shuts the port ")
    enter_value(page, "Add note", note)
    click_button(page, "Not this event", 1)
    click_button(page, "Same as…")
    set_route(page, "#article=b")
    page.locator(".text .mention", has_text="sued").click()
    click_button(page, "Same as this")
    expect(page.locator(".pending")).to_have_text("Pending: same event as shutUndo")
    set_route(page, "#event=e5")
    expect(page.locator("#detail h1")).to_have_text("storm")
    expect(page.get_by_role("button", name="Not this event")).to_have_count(0)
    click_button(page, "Ignore")
    assert download_corrections(page, tmp_path) == [
        ("label", *SHUT, *NO_ANCHOR, "Rusk shuts the port"),
        ("note", *SHUT, *NO_ANCHOR, note),
        ("different", *CLOSED, *SHUT, None),
        ("same", *SHUT, *SUED, None),
        ("ignore", "c", 2, 7, "A [storm] hit Tolmar, said Rusk.", *NO_ANCHOR, None),
    ]
    assert "\"'=1+1" in (tmp_path / "corrections.csv").read_text("utf-8")
    expect(page.locator("code")).to_have_text("cdecr add DIR --corrections FILE")
    expect(page.locator("img, main script")).to_have_count(0)


def test_anchor_context_is_short_and_has_no_brackets(open_report, tmp_path):
    text = "He [sic] then left,\tone two three four five.\nIt [a]rose."
    result = make_result([("a", "s", "A", None, text)], [("a", "left", "e"), ("a", "[a]rose", "e")])
    page = open_report(result, "#event=e")
    click_button(page, "Correct…")
    click_button(page, "Not this event")
    assert download_corrections(page, tmp_path) == [
        ("different", "a", 14, 18, "then [left], one two three four", "a", 48, 55, "[a]rose", None)
    ]


def test_stored_corrections_are_listed_and_downloaded(open_report, tmp_path):
    rows = [
        ("ignore", None, None, None, "-a [gone] word", *NO_ANCHOR, None),
        ("note", "007", 0, 4, None, *NO_ANCHOR, "Check, twice"),
    ]
    result = add_corrections(make_linked_result(), rows, "unmatched", MARKUP_TEXT)
    result.events["note"] = result.events.cluster_id.map({"e9": "Confirm\nby phone"})
    page = open_report(result, "#search=phone", 360)
    page.locator("#list .event", has_text="Confirm by phone").click()
    expect(page.locator("#detail .event-note")).to_have_text("Confirm\nby phone")
    page.get_by_role("link", name="Overview").click()
    page.get_by_role("link", name="2 corrections did not apply").click()
    expect(page.get_by_label("Did not apply").locator(".cause")).to_have_text([MARKUP_TEXT] * 2)
    assert not has_horizontal_overflow(page)
    assert download_corrections(page, tmp_path) == rows


def test_pending_correction_replaces_contradicted_one_until_undone(open_report, tmp_path):
    rows = [
        ("label", None, None, None, "Rusk [shut]", *NO_ANCHOR, "shut"),
        ("same", *SHUT, *CLOSED, None),
        ("different", *SUED, *SHUT, None),
        ("note", *SHUT, *NO_ANCHOR, "Kept"),
    ]
    page = open_report(add_corrections(make_linked_result(), rows), "#event=e9")
    click_button(page, "Correct…")
    enter_value(page, "Set label", "First")
    enter_value(page, "Set label", "Second")
    click_button(page, "Not this event")
    click_button(page, "Same as…")
    set_route(page, "#event=e3")
    expect(page.locator("#detail h1")).to_have_text("sued")
    click_button(page, "Same as this")
    assert download_corrections(page, tmp_path) == [
        rows[3],
        ("label", *SHUT, *NO_ANCHOR, "Second"),
        ("different", *SHUT, *CLOSED, None),
        ("same", *CLOSED, *SUED, None),
    ]
    for _ in range(3):
        click_button(page, "Undo")
    assert download_corrections(page, tmp_path) == rows


def test_user_label_has_no_appended_trigger(open_report):
    rows = [("label", "early", 2, 6, "fire", *NO_ANCHOR, "The library burned")]
    page = open_report(add_corrections(make_news_result(), rows), "#event=fire")
    expect(page.locator("#detail h1")).to_have_text("The library burned")


def test_unmatched_correction_is_never_replaced(open_report, tmp_path):
    row = ("label", "a", 11, 15, "Earlier [text] here", *NO_ANCHOR, "Another event")
    page = open_report(add_corrections(make_linked_result(), [row], "unmatched", "The text is gone."), "#event=e9")
    click_button(page, "Correct…")
    enter_value(page, "Set label", "New")
    assert download_corrections(page, tmp_path) == [row, ("label", *SHUT, *NO_ANCHOR, "New")]


def test_pending_corrections_belong_to_one_result(open_report):
    result = make_linked_result()
    page = open_report(result, "#event=e9")
    badge = page.locator(".toolbar a", has_text="Corrections")
    click_button(page, "Correct…")
    click_button(page, "Ignore")
    page.reload()
    expect(page.locator(".pending")).to_have_text("Pending: ignoreUndo")

    edited_documents = result.documents.assign(text=result.documents.text + " Updated.")
    applied_result = add_corrections(result, [("ignore", *SHUT, *NO_ANCHOR, None)])
    for later_result, file_name, expected in [
        (result, "other.html", "Corrections"),
        (make_news_result(), "report.html", "Corrections"),
        (replace(result, documents=edited_documents), "report.html", "Corrections"),
        (result, "report.html", "Corrections1"),
        (applied_result, "report.html", "Corrections"),
        (result, "report.html", "Corrections"),
    ]:
        open_report(later_result, file_name=file_name)
        expect(badge).to_have_text(expected)


def test_corrections_work_without_storage(open_report):
    page = open_report(make_linked_result(), "#event=e9")
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('quota'); }; }")
    click_button(page, "Correct…")
    click_button(page, "Ignore")
    click_button(page, "Ignore")
    page.get_by_role("link", name="Corrections").click()
    expect(page.locator(".correction")).to_have_count(2)
    expect(page.locator(".warning")).to_contain_text("Download them before you close the page.")


def test_dialog_rejects_blank_value_and_keeps_its_keys(open_report):
    page = open_report(make_linked_result(), "#event=e9")
    click_button(page, "Correct…")
    enter_value(page, "Add note", "  ")
    page.keyboard.type("a/b")
    expect(page.get_by_role("dialog").get_by_role("textbox")).to_have_value("a/b")
    click_button(page, "Cancel")
    expect(page.locator("dialog, .pending")).to_have_count(0)
