from playwright.sync_api import expect

from tests.helpers import wait_until


def test_a_report_is_made_in_the_console_graded_and_printed(box, visit, inspect, tmp_path):
    box.ask("on-air")
    box.ask("text:Il y a dix morts. <i>Bonsoir.")
    wait_until(lambda: "Bonsoir" in box.command("log").stdout)
    page = visit(f"{box.url}/#after", "Marie", "phone")
    page.get_by_text("Compliance report").click()
    (tmp_path / "dit.xyz").write_text("Il y a douze morts. <i>Bonsoir.")
    page.get_by_label("Verbatim transcript").set_input_files(tmp_path / "dit.xyz")
    page.get_by_role("button", name="Make the report").click()
    expect(page.locator(".notices")).to_contain_text("Cannot tell how to read that transcript")
    page.get_by_label("Verbatim transcript").set_input_files((tmp_path / "dit.xyz").rename(tmp_path / "dit.txt"))
    with page.expect_download() as download:
        page.get_by_role("button", name="Make the report").click()
    inspect(page, "report-form")
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)

    report = visit(saved.as_uri())
    expect(report.locator(".figure").last).to_have_text("85.7\u00a0%")
    expect(report.locator(".worksheet tbody tr").last).to_contain_text("<i>Bonsoir.")
    expect(report.locator("#score")).to_be_empty()
    report.get_by_label("FIE, 1").fill("1")
    report.get_by_label("Caption words").fill("50")
    expect(report.locator("#score")).to_have_text("98.00")
    report.get_by_label("Graded by").fill("Zoé")
    report.goto("about:blank")
    report.goto(saved.as_uri())
    expect(report.locator("#score")).to_have_text("98.00")
    expect(report.get_by_label("Graded by")).to_have_value("Zoé")
    inspect(report, "report")
    assert report.pdf().count(b"/Type /Page\n") == 2
    saved.write_text(saved.read_text().replace("douze", "treize"))  # another report, under the same name
    report.goto("about:blank")
    report.goto(saved.as_uri())
    expect(report.get_by_label("FIE, 1")).to_be_empty()
