"""Check that a wheel and a source archive contain the expected files.

python .ci/contents.py DIST_DIRECTORY
"""

import re
import sys
import tarfile
import zipfile
from pathlib import Path

(wheel,), (archive,) = (Path(sys.argv[1]).glob(pattern) for pattern in ("*.whl", "*.tar.gz"))
package_files = {str(p) for p in Path("tidytf").rglob("*") if p.is_file() and p.suffix != ".pyc"}
licences = {"LICENSE", *(name for name in package_files if re.search("LICENSE|NOTICE", name))}

with zipfile.ZipFile(wheel) as files:
    names = files.namelist()
    assert sorted(name for name in names if ".dist-info/" not in name) == sorted(package_files)
    assert {name.split("/licenses/")[1] for name in names if "/licenses/" in name} == licences
    for name in filter(lambda name: name.endswith(".py"), names):
        assert not re.search(rb"(?m)^    \{[a-z_]+\}$", files.read(name)), (
            f"unexpanded placeholder in {name}"
        )

with tarfile.open(archive) as files:
    archive_names = {name.partition("/")[2] for name in files.getnames()}
    assert (
        package_files | licences | {"CHANGELOG.md", "docs/tutorial.md", "conftest.py"}
        <= archive_names
    )
    assert not [name for name in archive_names if name.startswith((".venv", "build/", "docs/api/"))]
