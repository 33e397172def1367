import pytest
from helpers import import_or_skip, read_words, tokenize_text, write_files

import tidytf

STORY = "The council voted on Monday to shut the pier until the rotten beams are replaced. " * 6
LINKS = "<div class=menu><ul>" + "<li><a href=/x>Senator quits over scandal</a>" * 5 + "</ul></div>"


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<header>Paper</header><nav>Home</nav><p>News<aside>Ad</aside><footer>Privacy", "news"),
        ("<div role=navigation>Home</div>News <button>Share</button><select><option>May", "news"),
        ("<article><header>Title</header>News</article>", "title news"),
        ("<p>News<aside role=doc-footnote>Note</aside>", "news note"),
        ("<nav>Home <p>News", "home news"),
    ],
)
def test_read_html_drops_marked_boilerplate(tmp_path, page, expected):
    write_files(tmp_path, {"a.html": page})
    assert read_words(tmp_path) == expected
    assert read_words(tmp_path, drop_boilerplate=False) == " ".join(
        tokenize_text(page, format="html")
    )


@pytest.mark.parametrize(
    ("head", "is_article"),
    [
        ("<meta content='article' property='og:type'>", True),
        ('<script type="application/ld+json">{"@type": ["NewsArticle"]}</script>', True),
        ("<meta property='og:type' content='website'>", False),
        ('<script type="application/ld+json">{"@type": "NewsArticle"}</script>' * 9, False),
    ],
)
@pytest.mark.filterwarnings("ignore:SOCKS support")
def test_read_html_extracts_declared_article(tmp_path, head, is_article):
    import_or_skip("trafilatura")
    last_paragraph = "<p>It costs 4.5<sup>7</sup> <b hidden>x</b>million."
    body = f"{LINKS}<div class=story><p>{STORY}{last_paragraph}</div>"
    write_files(tmp_path, {"a.html": f"<html><head>{head}</head><body>{body}</body></html>"})
    article = f"{STORY.strip()}\n\nIt costs 4.5 7 million."
    assert (tidytf.read_texts(tmp_path)["text"][0] == article) == is_article
    assert tidytf.read_texts(tmp_path, drop_boilerplate=True)["text"][0] == article


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<p>One</p><embed src=x hidden><p>Two</p>", "one two"),
        ("4.5<sup><a href=#n>7</a></sup> on the 1<sup>st</sup>", "4.5 7 on the 1st"),
    ],
)
def test_html_format_tokenizes_visible_text(page, expected):
    assert tokenize_text(page, format="html") == expected.split()


@pytest.mark.filterwarnings("ignore:SOCKS support")
def test_read_html_keeps_lists_of_article(tmp_path):
    import_or_skip("trafilatura")
    items = "<ol><li>Dredge the basin</li><li>Repair the <b>lighthouse</b></li></ol>"
    write_files(tmp_path, {"a.html": f"<html><body>{LINKS}<p>{STORY}</p>{items}<p>A vote is due."})
    words = read_words(tmp_path, drop_boilerplate=True)
    assert words.endswith("replaced dredge the basin repair the lighthouse a vote is due")
    assert "senator" not in words


@pytest.mark.parametrize(("container_class", "expected_count"), [("posts", 3), ("comments", 0)])
@pytest.mark.filterwarnings("ignore:SOCKS support")
def test_read_html_keeps_parallel_articles(tmp_path, container_class, expected_count):
    import_or_skip("trafilatura")
    articles = "".join(f"<article><p>Reply {index}. {STORY}</p></article>" for index in range(3))
    lead = f"<main><p>{STORY}</p></main>"
    page = f"<html><body>{LINKS}{lead}<div class={container_class}>{articles}</div></body></html>"
    write_files(tmp_path, {"a.html": page})
    assert read_words(tmp_path, drop_boilerplate=True).count("reply") == expected_count
