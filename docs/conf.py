"""The site. Its source is the whole checkout, so that a link means the same here as in a clone.

sphinx-build -W -c docs . build/site
"""

import inspect
import re
import shutil
from pathlib import Path

from docutils import nodes
from sphinx import addnodes

import tidytf

ROOT = Path(__file__).parents[1]
GUIDE = dict.fromkeys(re.findall(r"docs/guide/[\w-]+", (ROOT / "README.md").read_text("utf-8")))
REFERENCE = "reference reading command-line charts tokenizers patterns defaults formulas"
REFERENCE += " similarity-and-search dask limits"
CONTENTS = {
    "Start": ["docs/tutorial", "docs/coming-from-r", "docs/recipes"],
    "Guide": GUIDE,
    "Notebooks": ["notebooks/*"],
    "Reference": [f"docs/{page}" for page in REFERENCE.split()],
    "About": [
        "docs/accuracy",
        "docs/performance",
        "CHANGELOG",
        "CONTRIBUTING",
        "tidytf/_datasets/NOTICE",
    ],
}

project, release = "tidytf", tidytf.__version__
root_doc = "README"
include_patterns = ["*.md", "docs/**", "notebooks/*.ipynb", "tidytf/_datasets/NOTICE.md"]
exclude_patterns = [".*", "build"]
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_copybutton"]

myst_heading_anchors = 3
smartquotes_action = "D"  # dashes only: readers copy strings such as "n" from the text
nb_execution_mode = "off"  # the tests run them
default_role = "literal"  # what a docstring means by `this`
autodoc_typehints = "none"  # the docstrings give simpler types
napoleon_use_rtype = False
copybutton_prompt_text, copybutton_prompt_is_regexp = r">>> |\.\.\. ", True

html_theme, html_title = "furo", f"tidytf {release}"
html_static_path, html_css_files = ["_static"], ["site.css"]
html_show_copyright = html_copy_source = False
html_search_scorer = str(ROOT / "docs/search_scorer.js")


def write_a_page_for_each_name(app):
    """Git ignores these."""
    shutil.rmtree(folder := ROOT / "docs/api", ignore_errors=True)
    folder.mkdir()
    for name in tidytf.__all__:
        is_class = inspect.isclass(getattr(tidytf, name))
        body = "autoclass:: {}\n   :members:" if is_class else "autofunction:: {}"
        page = f"{name}\n{'=' * len(name)}\n\n.. currentmodule:: tidytf\n\n.. {body.format(name)}\n"
        (folder / f"{name}.rst").write_text(page)


def add_contents(app, page, source):
    """The menu is kept out of the Markdown, where it would be noise."""
    menus = {root_doc: CONTENTS, "docs/reference": {"Names": ["api/*"]}}
    for caption, pages in menus.get(page, {}).items():
        lines = "```{toctree}", ":hidden:", ":glob:", f":caption: {caption}", *pages, "```"
        source[0] += "\n" + "\n".join(lines) + "\n"


def link_names(app, tree):
    """Wherever a public name stands as code, it leads to its page."""
    for code in list(tree.findall(nodes.literal)):
        is_link = isinstance(code.parent, nodes.reference | addnodes.pending_xref | nodes.inline)
        if code.astext() in tidytf.__all__ and not is_link:
            target = f"tidytf.{code.astext()}"
            link = addnodes.pending_xref(refdomain="py", reftype="obj", reftarget=target)
            code.replace_self(link)
            link += code


def make_the_readme_the_index(app, error):
    """A server looks for index.html."""
    if error is None:
        shutil.copy(app.outdir / "README.html", app.outdir / "index.html")


def setup(app):
    """Hook the steps above into the build."""
    app.connect("builder-inited", write_a_page_for_each_name)
    app.connect("source-read", add_contents)
    app.connect("doctree-read", link_names)
    app.connect("build-finished", make_the_readme_the_index)
