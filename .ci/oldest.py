"""Print pip constraints that pin every dependency and extra to its lower bound."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
for group in (project["dependencies"], *project["optional-dependencies"].values()):
    for name, version in re.findall(r"^([\w-]+)(?:\[.*\])?>=([\d.]+)", "\n".join(group), re.M):
        print(f"{name}=={version}")
