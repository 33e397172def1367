import pandas as pd
import pytest
from helpers import get_rows, import_or_skip, write_files

import tidytf

import_or_skip("dateparser")

BODY = "OBAMA: The pier is shut.\n\nSUBJECT: It is 18 years old."
HTML_BODY = "<p>OBAMA: The <b>pier</b> is shut.</p><p>SUBJECT: It is 18 years old.</p>"
ACCESSION = "Document DAILY00020210503eh530001r"
PROSE = "This essay compares how the local papers covered the closure of the pier. " * 5
COVER = "Job Number: 1\n\nDocuments (2)\n\nSearch Terms: pier\n\nTimeline: May 1, 2021 to date\n\n"
NEXIS = (
    "Pier shut\n\nDaily Example\n\n{date}\n\nFirst Edition\n\nCopyright 2021 Example Ltd\n\n"
    f"Length:\xa09 words\n\nByline: Ann Roe\n\nBody\n\n{BODY}\n\nLoad-Date: June 4, 2022\n\n"
    "End of Document\n\n"
)
ARTICLE = NEXIS.format(date="May 3, 2021 Monday 9:20 AM GMT")


def make_rtf(text):
    return "{\\rtf1\\ansi " + text.replace("\n\n", "\\par ").replace("\xa0", "\\~") + "}"


DOWNLOADS = {
    "nexis.txt": COVER + ARTICLE * 2,
    "nexis.rtf": make_rtf(COVER + ARTICLE * 2),
    "numbered.txt": "Download Request: Selected Items: 1-2\n\n"
    + (
        "   1 of 2 DOCUMENTS\n\n\n  Daily Example\n\n  May 3, 2021 Monday\n  First Edition\n\n"
        f"Pier\nshut\n\nBYLINE: Ann Roe\n\nLENGTH: 9 words\n\n{BODY}\n\nIt ends.\n\n"
        "GRAPHIC: A pier\n\nLOAD-DATE: June 4, 2022\n\n  Copyright 2021 Example Ltd\n\n"
    )
    * 2,
    "factiva.rtf": make_rtf(
        (
            "News\n\n{\\b Pier shut}\n\nAnn Roe\n\n9 words\n\n3 May 2021\n\n09:20\n\n"
            f"Daily Example\n\nDAILY\n\nEnglish\n\n(c) Example Ltd\n\n{BODY}\n\n{ACCESSION}\n\n"
        )
        * 2
        + f"Search Summary\n\n{PROSE}"
    ),
    "factiva.html": (
        '<div class="article enArticle"><div>News</div><div><span class="enHeadline">Pier shut'
        "</span></div><div>Ann Roe</div><div>9 words</div><div>3 May 2021</div><div>Daily Example"
        f"</div><div>Copyright 2021</div>{HTML_BODY}<p>Example Ltd</p><p>{ACCESSION}</p></div>"
    )
    * 2,
    "coded.html": (
        '<div class="article enArticle"><table>'
        + "".join(
            f"<tr><td><b>{code}</b>&nbsp;</td><td>{value}</td></tr>"
            for code, value in {
                "HD": "Pier shut",
                "WC": "9 words",
                "PD": "3 May 2021",
                "SN": "Daily Example",
                "LP": "<p>OBAMA: The pier is shut.</p>",
                "TD": "<p>SUBJECT: It is 18 years old.</p>",
                "NS": "gcat : General News",
                "AN": ACCESSION,
            }.items()
        )
        + "</table></div>"
    )
    * 2,
    "europresse.html": (
        '<article><header><div><span class="DocPublicationName">Daily Example, no. 7</span></div>'
        '<div><span class="DocHeader">Ville, lundi 3 mai 2021, p. 16</span></div>'
        '<p class="titreArticleVisu">Pier shut</p><div>Ann Roe</div></header>'
        f"<section>{HTML_BODY}</section><footer>Tous droits</footer></article>"
    )
    * 2,
}


@pytest.mark.parametrize("name", DOWNLOADS)
@pytest.mark.parametrize("drop_boilerplate", [None, True])
def test_read_texts_splits_download_by_article(tmp_path, name, drop_boilerplate):
    write_files(tmp_path, {name: DOWNLOADS[name]})
    articles = tidytf.read_texts(tmp_path, drop_boilerplate=drop_boilerplate)
    text = BODY + "\n\nIt ends." * (name == "numbered.txt")
    assert articles[["name", "title", "source", "date", "text"]].to_numpy().tolist() == [
        [f"{name.split('.')[0]}#{n}", "Pier shut", "Daily Example", pd.Timestamp(2021, 5, 3), text]
        for n in (1, 2)
    ]


@pytest.mark.parametrize(
    "date",
    [
        "3. März 2021 Mittwoch",
        "mercredi 3 mars 2021",
        "3 de marzo de 2021",
        "3 maart 2021 woensdag",
        "3 de março de 2021",
        "3 marca 2021",
        "Mar. 3, 2021",
        "2021-03-03",
    ],
)
def test_read_texts_parses_article_date(tmp_path, date):
    write_files(tmp_path, {"a.txt": NEXIS.format(date=date)})
    articles = tidytf.read_texts(tmp_path)
    assert [*articles["name"], *articles["date"]] == ["a", pd.Timestamp(2021, 3, 3)]


@pytest.mark.parametrize("date", ["Spring 2021", "May 2021", "03/05/2021", "February 30, 2021"])
def test_read_texts_reports_unreadable_article_date(tmp_path, date):
    write_files(tmp_path, {"a.txt": ARTICLE + NEXIS.format(date=date)})
    with pytest.warns(UserWarning, match=f"article 2 has no readable date in '{date}'"):
        assert tidytf.read_texts(tmp_path)["date"].isna().tolist() == [False, True]


def test_read_texts_keeps_article_with_unknown_header(tmp_path):
    write_files(tmp_path, {"a.txt": f"{ARTICLE * 2}A ruling.\n\nEnd of Document"})
    with pytest.warns(UserWarning, match="article 3 has an unknown header"):
        assert tidytf.read_texts(tmp_path)["text"].tolist() == [BODY, BODY, "A ruling."]


@pytest.mark.parametrize(
    "text",
    [
        "Part one\n\nEnd of Document\n\nPart two\n\nEnd of Document",
        "1 of 2 DOCUMENTS\n\nA deed\n\nMay 3, 2021\n\nSigned.\n\n2 of 2 DOCUMENTS\n\nA will",
        f"{PROSE}\n\n{ARTICLE}",
        ARTICLE * 2 + PROSE,
    ],
)
def test_read_texts_does_not_split_ordinary_document(tmp_path, text):
    write_files(tmp_path, {"a.txt": text})
    assert tidytf.read_texts(tmp_path)["text"].tolist() == [text]


def test_read_texts_keeps_whole_download_without_drop_boilerplate(tmp_path):
    write_files(tmp_path, {"a.txt": COVER + ARTICLE * 2})
    texts = tidytf.read_texts(tmp_path, drop_boilerplate=False)["text"]
    assert texts.tolist() == [COVER + ARTICLE * 2]


def test_read_texts_combines_dates_of_articles_and_mail(tmp_path):
    write_files(tmp_path, {"a.txt": ARTICLE, "b.eml": "Date: 4 May 2021 00:00 +0000\n\nHello"})
    assert tidytf.read_texts(tmp_path)["date"].dt.day.tolist() == [3, 4]


def test_plot_trends_draws_nexis_download(tmp_path):
    import_or_skip("matplotlib")
    document = import_or_skip("docx").Document()
    dates = ["May 3, 2019", "May 3, 2020", "May 3, 2020", "May 3, 2021"]
    for paragraph in (COVER + "".join(NEXIS.format(date=date) for date in dates)).split("\n\n"):
        document.add_paragraph(paragraph)
    document.save(tmp_path / "Files(4).DOCX")
    counts = tidytf.count_matches(
        tidytf.read_texts(tmp_path), "term", "text", ["pier"], time="date"
    )
    assert [row for row in get_rows(counts[["n"]]) if row[0]] == [(1,), (2,), (1,)]
    [axes] = tidytf.plot_trends(counts).axes
    assert [len(line.get_xdata()) for line in axes.lines] == [len(counts)]
