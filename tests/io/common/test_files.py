from pathlib import PurePosixPath, PureWindowsPath

import pytest

from tidytf._io.common import File


@pytest.mark.parametrize("parent", [PureWindowsPath("C:/mail/a.pdf"), PurePosixPath("/mail/a.pdf")])
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (r"D:\scans\b.pdf", ("D:", "scans", "b.pdf")),
        (r"C:\b.pdf", ("C:", "b.pdf")),
        ("D:b.pdf", ("D:b.pdf",)),
        ("scans/D:/b.pdf", ("scans", "D:", "b.pdf")),
        (r"\\server\share\b.pdf", ("server", "share", "b.pdf")),
        (r"\\?\D:\b.pdf", ("?", "D:", "b.pdf")),
        ("/scans/b.pdf", ("scans", "b.pdf")),
        (r"..\..\b.pdf", ("b.pdf",)),
        ("", ("unnamed",)),
    ],
)
def test_make_child_nests_any_name_under_parent(parent, name, expected):
    assert File(parent).make_child(name, b"").path.parts == (*parent.parts, *expected)
