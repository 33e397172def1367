"""Package structure: layering, imports and documentation."""

import ast
import importlib
import inspect
import pickle
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

import tidytf
from tidytf._cli.arguments import parse_arguments
from tidytf._kernels.weighting import term_weights
from tidytf._nlp.language.abbreviations import ABBREVIATIONS
from tidytf._nlp.markup.formats import FORMATS, Format
from tidytf._nlp.tokenizers.registry import TOKENIZERS
from tidytf._nlp.tokenizers.tokenizer import TokenName

ROOT = Path(__file__).parents[1]
PAGES = {p: p.read_text("utf-8") for p in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]}
LAYERS = """_version _utils _kernels _kernels.grouping _kernels.weighting _kernels.similarity
    _kernels.inference _kernels.text_reuse _arrow _nlp _nlp.language _nlp.segmentation _nlp.markup
    _nlp.matching _nlp.regex _nlp.sentiment _nlp.ner _nlp.tokenizers _nlp.concordance
    _nlp.transcripts _pandas _io _io.common _io.tables _io.email _io.pdf _io.documents _datasets
    _verbs _plotting _report _vectorizer _dask _dispatch __init__ dask polars _steps _cli __main__
    """.split()
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted((ROOT / "tidytf").rglob("*.py"))
}
VERB_MODULES = [name for name in MODULES if re.match(r"tidytf\._verbs\.[a-z]", name)]


def iter_imports(source):
    """Yield the modules that `source` imports, by statement or dynamically by name."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, "a relative import"
            for alias in node.names:
                qualified_name = f"{node.module}.{alias.name}"
                yield qualified_name if qualified_name in MODULES else node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.Call) and re.search("import|require", ast.unparse(node.func)):
            for part in (part for argument in node.args[:1] for part in ast.walk(argument)):
                if isinstance(part, ast.Constant):
                    yield part.value


IMPORTS = {name: set(iter_imports(path.read_text("utf-8"))) for name, path in MODULES.items()}


def get_layer_index(module):
    package, *submodules = module.split(".")
    if package != "tidytf":
        return LAYERS.index("_pandas") if package == "pandas" else 0
    has_sublayers = submodules[:1] in (["_kernels"], ["_nlp"], ["_io"])
    return LAYERS.index(".".join(submodules[: 1 + has_sublayers]) or "__init__")


def test_iter_imports_detects_dynamic_imports():
    source = "def f():\n importlib.import_module('tidytf.dask'); require('tidytf._cli', extra='x')"
    assert list(iter_imports(source)) == ["tidytf.dask", "tidytf._cli"]


@pytest.mark.parametrize("module", MODULES)
def test_module_imports_only_from_lower_layers(module):
    assert [
        other for other in IMPORTS[module] if get_layer_index(other) > get_layer_index(module)
    ] == []


@pytest.mark.parametrize("package", [f"tidytf.{name}" for name in LAYERS if "." in name])
def test_subpackage_is_imported_only_through_init_exports(package):
    internal_modules = {name for name in MODULES if name.startswith(f"{package}.")}
    exported, imported = set(), set()
    for module in MODULES.keys() - internal_modules:
        for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and module == package:
                exported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module in {package, *internal_modules}:
                assert node.module == package, f"{module} imports the internal module {node.module}"
                imported |= {alias.name for alias in node.names}
    assert imported == exported


def test_import_graph_is_acyclic():
    assert set(TopologicalSorter(IMPORTS).static_order()) >= set(MODULES)


def test_common_verb_modules_import_no_verb():
    common = (name for name in MODULES if name.startswith("tidytf._verbs._common"))
    assert {other for name in common for other in IMPORTS[name]}.isdisjoint(VERB_MODULES)


def test_verb_modules_do_not_import_each_other():
    verbs = {*VERB_MODULES}
    cross_imports = {(name, other) for name in verbs for other in IMPORTS[name] & verbs}
    assert cross_imports == {("tidytf._verbs.unnest_wrappers", "tidytf._verbs.unnest")}


def test_dunder_all_matches_public_names():
    public = {name for name in vars(tidytf) if name[0] != "_" and name not in ("dask", "polars")}
    assert public == set(tidytf.__all__) - {"Vectorizer"}  # imported lazily


def test_verbs_are_exported():
    for module in VERB_MODULES:
        for name, member in vars(importlib.import_module(module)).items():
            if inspect.isfunction(member) and member.__module__ == module and name[0] != "_":
                assert name in tidytf.__all__


@pytest.mark.parametrize("name", tidytf.__all__)
def test_public_docstring_has_required_sections(name):
    member = getattr(tidytf, name)
    sections = dict(re.findall(r"(?s)\n([A-Z][\w ]+)\n-+\n(.*?)(?=\n\n|$)", inspect.getdoc(member)))
    assert ">>> " in sections["Examples"]
    assert set(re.findall(r"(?m)^(\w+) :", sections["See Also"])) <= set(tidytf.__all__)
    assert pickle.loads(pickle.dumps(member)) is member
    if inspect.isfunction(member):
        assert "Returns" in sections
        documented = re.findall(r"(?m)^\**(\w+)", sections.get("Parameters", ""))
        expected = list(inspect.signature(member).parameters)
        if name.startswith("pairwise"):
            (options,) = get_args(get_type_hints(member)[expected.pop()])
            expected += options.__annotations__
        assert documented == expected


@pytest.mark.parametrize(
    ("literal", "table"),
    [
        (TokenName, TOKENIZERS),
        (Format, FORMATS),
        (term_weights.Tf, term_weights.TF),
        (term_weights.Idf, term_weights.IDF),
        (term_weights.Norm, term_weights.NORMS),
    ],
)
def test_literal_type_matches_registry_keys(literal, table):
    assert set(get_args(literal)) == set(table)


@pytest.mark.parametrize("token", TOKENIZERS)
def test_tokenizer_is_documented(token):
    assert f"\n| `{token}` |" in PAGES[ROOT / "docs/tokenizers.md"]
    assert f'"{token}"' in tidytf.unnest_tokens.__doc__


def test_import_loads_no_optional_or_slow_module():
    program = "import sys, tidytf; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True, cwd=ROOT).split()
    slow_modules = "dask docx jinja2 networkx lxml markdown_it matplotlib plotnine polars pypdfium2"
    slow_modules += " scipy sklearn Stemmer tqdm"
    assert not set(slow_modules.split()) & set(loaded)


def test_reference_lists_all_public_names():
    table = PAGES[ROOT / "docs/reference.md"].split("\n## ")[1]
    assert sorted(re.findall(r"`(\w+)`", table)) == sorted({*tidytf.__all__, "Vectorizer"})


def test_relative_doc_links_resolve():
    for page, text in PAGES.items():
        for target in re.findall(r"\]\((?!http)([^)#]+)", text):
            assert (page.parent / target).exists(), (page, target)
            assert not target.endswith(".py"), (page, target)


def test_doc_images_are_generated_by_examples():
    saved = re.findall(r'\.save(?:fig)?\("([\w-]+)\.(?:png|html)"\)', "".join(PAGES.values()))
    assert sorted(saved) == sorted(path.stem for path in ROOT.glob("docs/**/*.png"))


def test_documented_abbreviations_match_source():
    page = PAGES[ROOT / "docs/tokenizers.md"].split("| language | abbreviations |")[1]
    documented = dict(re.findall(r"(?m)^\| (\w+) \| (.*\.) \|$", page))
    common = documented.pop("all")
    expanded = {
        code: tuple(f"{common} {specific}".split())
        for code, specific in (documented | {"": ""}).items()
    }
    assert expanded == ABBREVIATIONS


def test_documented_cli_options_match_parser(capsys):
    with pytest.raises(SystemExit):
        parse_arguments(["--help"])
    options = set(re.findall(r"--[a-z-]+", capsys.readouterr().out)) - {"--help", "--version"}
    assert options == set(re.findall(r"--[a-z][a-z-]+", PAGES[ROOT / "docs/command-line.md"]))


@pytest.mark.notebook
@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_notebook_runs_and_was_saved_with_outputs(path):
    import nbclient
    import nbformat

    notebook = nbformat.read(path, as_version=4)
    assert any(cell.get("outputs") for cell in notebook.cells)
    nbclient.execute(notebook)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output for output in outputs if "Warning" in output.get("text", "")] == []
