"""Regenerate every image in the docs, by running the examples of the page that shows it.

python scripts/redraw.py

For `pictures/a.png`, the page must save either `a.png` or a report `a.html`. A report is
captured as a screenshot in Chromium.
"""

import contextlib
import doctest
import re
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

DOCS = Path(__file__).resolve().parents[1] / "docs"
SEARCH_QUERY = "health care"


def screenshot_report(report_path: Path, image_path: Path) -> None:
    """Save a screenshot of the top of a report, with a search or else with one bar expanded."""
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1100, "height": 720})
        page.goto(report_path.resolve().as_uri())
        if page.locator("#search").count():
            page.get_by_role("searchbox").press_sequentially(f"{SEARCH_QUERY}\n")
            page.locator(".notice").evaluate("notice => notice.scrollIntoView()")
        else:
            page.locator("section:has(.bar)").last.locator("summary").first.click()
        page.screenshot(path=image_path)


def render_images(page_path: Path) -> None:
    """Run a page's examples in a temporary directory, and copy its images into the docs."""
    text = page_path.read_text("utf-8")
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        namespace: dict[str, object] = {}
        for example in doctest.DocTestParser().get_examples(text):
            exec(example.source, namespace)
        for image_path in map(Path, re.findall(r"pictures/([\w-]+\.png)", text)):
            if not image_path.exists():
                screenshot_report(image_path.with_suffix(".html"), image_path)
            print(shutil.copy(image_path, DOCS / "pictures"))


if __name__ == "__main__":
    for page in sorted(DOCS.rglob("*.md")):
        if "pictures/" in page.read_text("utf-8"):
            render_images(page)
