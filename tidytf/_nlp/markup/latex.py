"""Text extraction from LaTeX, omitting formulas, comments and references."""

from typing import Any

from tidytf._arrow import buffers
from tidytf._utils.optional_dependencies import import_optional
from tidytf._utils.progress import track_progress
from tidytf._utils.typing import Strings

_HEADINGS = "title part chapter section subsection subsubsection paragraph caption".split()
_NON_TEXT = "cite citep citet ref eqref autoref cref Cref pageref includegraphics maketitle".split()


def strip_latex(texts: Strings) -> Strings:
    """Return the text content of each LaTeX document in `texts`."""
    latex2text = import_optional("pylatexenc.latex2text", extra="documents")
    walker = import_optional("pylatexenc.latexwalker", extra="documents")
    specs = import_optional("pylatexenc.macrospec", extra="documents")

    def render_last_argument(node: Any, l2tobj: Any) -> str:
        arguments = node.nodeargd.argnlist[-1:] if node.nodeargd else []
        return str(l2tobj.nodelist_to_text(arguments))

    def render_heading(node: Any, l2tobj: Any) -> str:
        return f"\n\n{render_last_argument(node, l2tobj)}\n\n"

    # By default pylatexenc uppercases and underlines headings, emits "<cit.>", and lacks \href.
    parser_context = walker.get_default_latex_context_db()
    text_context = latex2text.get_default_latex_context_db()
    signatures = {"href": "{{", "caption": "[{", "pageref": "{", "paragraph": "*[{", "part": "*[{"}
    parser_context.add_context_category(
        "tidytf",
        [*map(specs.MacroSpec, signatures, signatures.values(), strict=True)],
        prepend=True,
    )
    replacements = (
        dict.fromkeys(_HEADINGS, render_heading)
        | dict.fromkeys(_NON_TEXT, " ")
        | {"href": render_last_argument}
    )
    text_context.add_context_category(
        "tidytf",
        [*map(latex2text.MacroTextSpec, replacements, replacements.values(), strict=True)],
        prepend=True,
    )
    convert = latex2text.LatexNodes2Text(text_context, math_mode="remove").latex_to_text
    return buffers.from_python(
        [
            convert(text.as_py(), latex_context=parser_context)
            for text in track_progress(texts, len(texts))
        ]
    )
