import json

from playwright.sync_api import expect

from tests.support.browser import serious_accessibility_faults, sign_in
from tests.support.factories import make_user

POOL = [
    {"text": "What is $2+3$?", "gold": "5", "solution": "Add them.\n\nThat gives $\\boxed{5}$."},
    {"text": "What is $2+4$?", "gold": "6", "solution": "Add them.\n\nThat gives $\\boxed{7}$."},
]


def choose(page, project, name, text):
    sign_in(page, make_user(project, "lead"))
    page.goto(f"/projects/{project.slug}/import")
    file = {"name": name, "mimeType": "application/json", "buffer": text.encode()}
    page.get_by_label("File to import").set_input_files(file)


def test_a_lead_maps_previews_and_imports_a_file_with_a_bad_line(page, project, instance):
    instance.work()
    choose(page, project, "pool.jsonl", "".join(f"{json.dumps(row)}\n" for row in POOL) + '{"text": "Wh')

    expect(page.get_by_role("alert")).to_contain_text("`solution` may be a model's solution")
    page.get_by_label("Response (one text)").select_option("solution")
    expect(page.get_by_role("alert")).to_contain_text("no column holds the problem")
    page.get_by_label("Problem", exact=True).select_option("text")
    expect(page.get_by_role("list", name="Steps").get_by_role("listitem")).to_have_count(2)
    expect(page.get_by_label("Reference answer", exact=True)).to_have_value("gold")
    assert serious_accessibility_faults(page) == []

    run = page.get_by_role("group", name="Import, run")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(run).to_contain_text("pool.jsonl line 3: the line ends in the middle of a record. Nothing was")
    assert not project.problems.exists()

    page.get_by_label("Skip bad lines").check()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(run).to_contain_text("Verdicts: 1 correct, 1 wrong.")
    expect(run).to_contain_text("These lines were skipped")
    assert project.solutions.count() == 2

    page.reload()
    expect(page.get_by_role("region", name="Latest import")).to_contain_text("50.0%")


def test_a_git_lfs_pointer_is_named_as_one_and_cannot_be_imported(page, project):
    choose(page, project, "train.jsonl", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n")
    expect(page.get_by_role("alert")).to_contain_text("Git LFS pointer")
    expect(page.get_by_role("button", name="Import", exact=True)).to_have_count(0)
