"""The report in Chromium."""

import random
import shutil

import pandas as pd
import pytest
from helpers import import_or_skip

import tidytf

import_or_skip("jinja2")
playwright = import_or_skip("playwright.sync_api")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")

MARKUP = '<img src="x.png"><b>&amp; {{ 7 }}'


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module", params=[False, True], ids=["plain", "searchable"])
def speeches(tmp_path_factory, request):
    path = tmp_path_factory.mktemp("report") / "page.html"
    frame = tidytf.inaugural_addresses().assign(era=lambda f: f["year"] // 80 * 80)
    options = {"top": 8, "document": False, "searchable": request.param}
    frame.tidytf.report("text", "era", measure="keyness", **options).save(path)
    return path.as_uri()


def open_page(browser, address, width=375, **options):
    tab = browser.new_page(viewport={"width": width, "height": 700}, offline=True, **options)
    tab.goto(address)
    return tab


def list_axe_violations(tab):
    audit = import_or_skip("axe_playwright_python.sync_playwright").Axe().run(tab)
    return [violation["id"] for violation in audit.response["violations"]]


def expand_all_bars(tab):
    tab.evaluate("document.querySelectorAll('details').forEach(bar => bar.open = true)")


@pytest.mark.parametrize(("width", "scheme"), [(375, "dark"), (1280, "light")])
def test_report_has_no_axe_violations(browser, speeches, width, scheme):
    tab = open_page(browser, speeches, width, color_scheme=scheme)
    tab.locator("summary").first.click()
    assert list_axe_violations(tab) == []
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    is_dark = (
        tab.evaluate("getComputedStyle(document.body).backgroundColor") != "rgb(255, 255, 255)"
    )
    assert is_dark == (scheme == "dark")


def test_report_navigation_and_csv_download_work(browser, speeches):
    tab = open_page(browser, speeches)
    tab.get_by_role("link", name="1920").click()
    playwright.expect(tab.get_by_role("heading", name="1920")).to_be_in_viewport()
    tab.locator("#group-3").get_by_role("link").click()
    playwright.expect(tab.locator("nav")).to_be_in_viewport()
    with tab.expect_download() as saved:
        tab.get_by_role("link", name="save as CSV").click()
    assert pd.read_csv(saved.value.path()).shape == (32, 8)


def test_report_bars_are_solid_with_forced_colors(browser, speeches):
    bar = open_page(browser, speeches, forced_colors="active").locator("details:not(.chance) .bar")
    assert bar.first.evaluate("bar => getComputedStyle(bar).backgroundColor") == "rgb(0, 0, 0)"


def test_report_prints_group_name_on_each_page(browser, speeches):
    tab = open_page(browser, speeches, 1280)
    expand_all_bars(tab)
    document = import_or_skip("pypdfium2").PdfDocument(tab.pdf())
    pages = [page.get_textpage().get_text_range() for page in document]
    assert len(pages) > 8
    assert all(
        "evidence (z)" in page for page in pages if "row " in page and "How this" not in page
    )


def test_report_expands_bar_and_escapes_markup_on_phone(browser, tmp_path):
    frame = pd.DataFrame(
        {
            "group": [MARKUP, "العربية" * 20],
            "file": [MARKUP + ".txt", "b"],
            "text": [f"tram tram tram {MARKUP}", "w" * 300 + " مرحبا 中文"],
        }
    )
    path, requests = tmp_path / "page.html", []
    frame.tidytf.report("text", "group", cite="file", title=MARKUP, source=MARKUP).save(path)
    tab = browser.new_page(viewport={"width": 375, "height": 700}, offline=True)
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(path.as_uri())
    bar = tab.locator("details", has=tab.locator("summary", has_text="tram"))
    quote = bar.locator("blockquote").first
    assert not quote.is_visible()
    bar.locator(".bar").click()
    assert quote.is_visible()
    assert quote.inner_text().splitlines() == [f"tram tram tram {MARKUP}", f"{MARKUP}.txt"]
    assert tab.locator("h1").inner_text() == tab.locator("h2").first.inner_text() == MARKUP
    assert tab.locator("img, b, script").count() == 0

    for summary in tab.locator("details:not([open]) > summary").element_handles():
        summary.press("Enter")
    assert tab.locator("details:not([open])").count() == 0
    assert tab.evaluate("document.documentElement.scrollWidth") <= 375
    assert requests == [path.as_uri()]


def test_report_first_column_stays_visible_on_phone(browser, speeches):
    tab = open_page(browser, speeches)
    table = tab.get_by_role("region", name="Table of the commoner terms")
    cell = table.locator("tbody th").nth(1)
    left = cell.bounding_box()["x"]
    assert table.evaluate("table => (table.scrollLeft = 999, table.scrollLeft)") > 0
    assert cell.bounding_box()["x"] == pytest.approx(left, abs=1)


def test_report_in_notebook_downloads_csv_and_searches(browser, tmp_path):
    frame = pd.DataFrame({"group": ["a", "b"], "text": ["bus", "tram"]})
    path = tmp_path / "notebook.html"
    path.write_text(frame.tidytf.report("text", "group", searchable=True)._repr_html_(), "utf-8")
    tab = open_page(browser, path.as_uri(), 1280)
    inner = tab.frame_locator("iframe")
    with tab.expect_download() as saved:
        inner.get_by_role("link", name="save as CSV").click()
    assert pd.read_csv(saved.value.path())["term"].tolist() == ["bus", "tram"]
    assert "is used 1 time" in submit_query(inner, "tram")


def open_searchable(browser, directory, frame, width=375, page_options=None, **options):
    path = directory / "page.html"
    frame.tidytf.report("text", "group", searchable=True, **options).save(path)
    return open_page(browser, path.as_uri(), width, **page_options or {})


def submit_query(tab, query):
    tab.get_by_role("searchbox").fill(query)
    tab.get_by_role("searchbox").press("Enter")
    return tab.get_by_role("status").inner_text()


READ_COUNTS = """queries => queries.map(query => {
    document.getElementById("query").value = query;
    document.getElementById("find").click();
    return [...document.querySelectorAll("#results tbody tr")].map(
        row => [1, 3].map(index => Number(row.cells[index].textContent.replaceAll(",", ""))));
})"""
SAMPLE_TEXTS = [
    "The F.B.I. and the FBI told the US, the U.S.-led force and us. JOIN US NOW, Mr. Darcy!",
    "The mayor's _mayor_ paid $100, not $100,000, for C++ and #vote; f**k. See http://bus.org/bus",
    "Ha ha ha. Climate-change, climate\nchange, climate. Change and climate\n\nchange. AT&T.",
    "L’État, c’est moi : l'état d'urgence et les États unis. Ｆｕｌｌ ﬁnal co\xadoperate.",
    "Ο ΔΡΟΜΟΣ προς το λιμάνι είναι κλειστός, και ο δρόμος της πόλης επίσης.",
    "Автобус опоздал, и жители города ждали автобуса целый час.",
    "تأخرت الحافلة اليوم وانتظر الناس الحافِلة في المحطة",
    "האוטובוס איחר, והנוסעים חיכו בתחנה של צה״ל",
    "बस आज देर से आई और लोग बस का इंतज़ार करते रहे",
    "公共交通很重要。 政府 改善 公共 交通。",
    "버스가 늦게 와서 사람들이 버스를 기다렸다",
    "İSTANBUL'da IRMAK ve ırmak, istanbul için önemli.",
]
SAMPLE_QUERIES = [
    *("FBI", "F.B.I.", "U.S.", "us", "U.S. led", "mr darcy", "mr. darcy", "mayor", "mayor's"),
    *("$100", "100", "C++", "#vote", "f**k", "bus", "ha ha", "climate change", "climate-change"),
    *("AT&T", "état", "l'état", "etat*", "full final", "cooperate", "δρόμος", "ΔΡΟΜΟΣ", "*ος"),
    *("公共交通", "公共 交通", "交*", "ırmak", "IRMAK", "istanbul*", "wom?n", "*a*e*", "* of *"),
]


def sample_queries(texts, count):
    """Return words and phrases of `texts`. A third have a wildcard."""
    generator = random.Random(0)
    words = pd.DataFrame({"text": texts}).tidytf.unnest_tokens("word", "text")["word"].tolist()
    queries = []
    for start in generator.choices(range(len(words)), k=count):
        phrase = words[start : start + generator.choice([1, 1, 2, 3])]
        word, split = phrase[0], generator.randrange(len(phrase[0])) + 1
        variants = [word] * 4 + [f"{word[:split]}*", f"*{word[-split:]}"]
        queries.append(" ".join([generator.choice(variants), *phrase[1:]]))
    return queries


@pytest.mark.parametrize(
    "options", [{}, {"language": "fr", "strip_accents": True}, {"language": "tr"}], ids=str
)
def test_search_counts_equal_count_matches(browser, tmp_path, options):
    speeches = tidytf.inaugural_addresses()["text"].tail(4).tolist()
    frame = pd.DataFrame({"text": [*SAMPLE_TEXTS, None, "", *speeches]})
    frame["group"] = frame.index % 2
    sampled = sample_queries(SAMPLE_TEXTS, 150) + sample_queries(speeches, 100)
    queries = {query: [query] for query in SAMPLE_QUERIES + sampled}
    counts = frame.tidytf.count_matches(
        "query", "text", queries, by="group", strip_url=True, **options
    )
    expected = {
        query: rows[["n", "texts"]].to_numpy().tolist() if rows["n"].any() else []
        for query, rows in counts.groupby("query")
    }
    tab = open_searchable(browser, tmp_path, frame, **options)
    tab.get_by_role("searchbox").wait_for()
    assert sum(map(bool, expected.values())) > 150
    assert dict(zip(queries, tab.evaluate(READ_COUNTS, [*queries]), strict=True)) == expected


@pytest.mark.parametrize(("width", "scheme"), [(375, "dark"), (1280, "light")])
def test_search_works_by_keyboard_without_axe_violations(browser, tmp_path, width, scheme):
    frame = tidytf.inaugural_addresses().query("year > 1932").rename(columns={"party": "group"})
    tab = open_searchable(
        browser, tmp_path, frame, width, {"color_scheme": scheme}, cite="year", top=3
    )
    tab.get_by_role("searchbox").press_sequentially('"Health care"\n')
    assert "is used 6 times" in tab.get_by_role("status").inner_text()
    assert list_axe_violations(tab) == []
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    for key in "Tab", "Tab", "Tab", "Enter":  # the button, the table, then the first quote
        tab.keyboard.press(key)
    dialog = tab.get_by_role("dialog")
    playwright.expect(dialog.locator("mark")).to_be_in_viewport()
    year = int(dialog.get_by_role("heading").inner_text())
    assert tab.locator("#reader-text").text_content() == frame.set_index("year")["text"][year]
    assert list_axe_violations(tab) == []
    tab.keyboard.press("Escape")
    assert tab.evaluate("document.activeElement.textContent") == "Read the whole text"


def test_search_reports_absence_and_opens_quote_of_bar(browser, tmp_path):
    frame = pd.DataFrame({"group": ["a", "b"], "text": ["é 🚌 " * 99 + "trams end", "end " * 30]})
    tab = open_searchable(browser, tmp_path, frame)
    assert submit_query(tab, "zebra") == "“zebra” is not used in any of the 2 texts."
    assert submit_query(tab, "%") == "Type at least one word."
    assert "Longer words start with it" in submit_query(tab, "tram")
    submit_query(tab, "end")
    tab.get_by_role("button", name="Show more").click()
    assert "Quoted: 25 of 30" in tab.locator("#results").inner_text()
    bar = tab.locator("details", has=tab.locator("summary", has_text="trams"))
    bar.locator("summary").click()
    bar.get_by_role("button").click()
    assert tab.locator("#reader-text mark").inner_text() == "trams"


def test_search_keeps_queries_and_texts_as_text(browser, tmp_path):
    text = f"</script><script>document.title = 'x'</script> tram {MARKUP}"
    frame = pd.DataFrame({"group": [MARKUP, "b"], "text": [text, "bus"], "file": MARKUP})
    tab = open_searchable(browser, tmp_path, frame, cite="file")
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    assert f"“{MARKUP} x” is not used" in submit_query(tab, f"{MARKUP} x")
    submit_query(tab, "tram")
    tab.get_by_role("button", name="Read the whole text").first.click()
    assert tab.locator("#reader-text").text_content() == text
    assert tab.locator("#reader-title").text_content() == MARKUP
    assert (tab.locator("img, b").count(), tab.locator("script").count(), requests) == (0, 2, [])


def test_searchable_report_without_scripts_is_ordinary_report(browser, tmp_path):
    frame = pd.DataFrame({"group": ["a", "b"], "text": ["bus", "tram"]})
    tab = open_searchable(browser, tmp_path, frame, page_options={"java_script_enabled": False})
    tab.locator("summary").first.click()
    assert tab.locator("blockquote").first.is_visible()
    assert "This file holds all 2 texts in full" in tab.locator("header").inner_text()
    assert tab.get_by_role("searchbox").count() == tab.get_by_role("button").count() == 0
