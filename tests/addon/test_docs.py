import re
import shutil

import pytest

from support import ROOT


@pytest.mark.parametrize("page", ["blender.md", "command-line.md"])
def test_the_python_example_writes_its_file(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "sample_scenes", tmp_path / "sample_scenes")
    monkeypatch.chdir(tmp_path)
    exec(re.findall(r"```python\n(from .*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)[0], {})
    assert "Frames: 114" in (tmp_path / "walk.bvh").read_text()
