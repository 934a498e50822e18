import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = {path: re.sub(r"(?s)```.*?```", "", path.read_text()) for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", PAGES.get(page, ""))
    return {"", *(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)}


def test_every_link_and_every_named_source_file_exists():
    broken = []
    for page, text in PAGES.items():
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / name).resolve() if name else page
            broken += [] if target.exists() and anchor in anchors(target) else [(page.name, name, anchor)]
        sources = re.findall(r"`((?:decoder_core|firmware|hw|provisioning|tests)/[\w/.-]*)`", text)
        broken += [(page.name, name) for name in sources if not (ROOT / name).exists()]
    assert broken == []
