"""Expand the docstring placeholders in a wheel's source files, where editors read them."""

import runpy
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_SOURCE_GLOBS = ("_verbs/*.py", "_plotting/*.py", "_report/*.py", "_vectorizer/*.py")


class Hook(BuildHookInterface):
    """A build hook that replaces each verb module with a copy whose docstrings are expanded."""

    def initialize(self, version, build_data):
        """Add the expanded copies to `build_data`, unless `version` is "editable"."""
        self._directory, root = tempfile.TemporaryDirectory(), Path(self.root)
        expand_placeholders = runpy.run_path(root / "tidytf/_utils/docstrings.py")[
            "expand_placeholders"
        ]
        sources = [path for pattern in _SOURCE_GLOBS for path in root.glob(f"tidytf/{pattern}")]
        for source in sources if version != "editable" else ():
            expanded_path = Path(self._directory.name, source.parent.name + source.name)
            expanded_path.write_text(expand_placeholders(source.read_text("utf-8")), "utf-8")
            build_data["force_include"][str(expanded_path)] = source.relative_to(root).as_posix()
