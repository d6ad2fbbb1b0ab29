import subprocess
import sys

import pytest

from humans_addon.engine.errors import HumansError
from humans_addon.engine.files import MAX_BYTES, check_writable, read_json, whole_file


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_any_usual_encoding_reads_the_same(tmp_path, encoding):
    (tmp_path / "a.json").write_bytes('{\r\n"to": "Tür [{"\r\n}'.encode(encoding))
    assert read_json(tmp_path / "a.json") == {"to": "Tür [{"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"a": 1\n"b": 2}', "line 3"),
        ('{\r\n"a": 1,\r\n}', "line [23].*comma"),
        ('{\n// note\n"a": 1}', "line 2.*comments"),
        ("{'a': 1}", "double quotes"),
        ('{"a": [1', "ends too early"),
        ('{"a": 1, "a": 2}', '"a" is given twice'),
        (" \n", "empty"),
        ("[" * 100_000, "nested too deeply"),
        (" " * (MAX_BYTES + 1), "larger than"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "a.json").write_bytes(text.encode())
    with pytest.raises(HumansError, match=message):
        read_json(tmp_path / "a.json")


@pytest.mark.parametrize(("name", "encoding"), [("Tür", "cp1252"), ("Дверь", "cp1251"), ("扉", "shift_jis")])
def test_an_encoding_is_never_guessed(tmp_path, name, encoding):
    (tmp_path / "a.json").write_bytes(f'{{"to": "{name}"}}'.encode(encoding))
    with pytest.raises(HumansError, match="save it as UTF-8"):
        read_json(tmp_path / "a.json")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(HumansError, match=r"cannot read .*none\.json"):
        read_json(tmp_path / "none.json")


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing(tmp_path):
    (tmp_path / "old.txt").write_text("old")
    for name in ("old.txt", "new/folder/new.txt"):
        with pytest.raises(HumansError, match="No space"), whole_file(tmp_path / name) as part:
            part.write_text("half")
            raise OSError(28, "No space left on device")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.txt", "old")]


def test_a_file_appears_only_at_the_end_with_its_folders(tmp_path):
    path = tmp_path / "new" / "a.txt"
    with whole_file(path) as part:
        part.write_text("whole")
        assert not path.exists()
    assert list(path.parent.iterdir()) == [path]
    assert path.read_text() == "whole"


def test_a_link_is_written_through_and_the_mode_is_kept(tmp_path):
    (tmp_path / "real").write_text("old")
    (tmp_path / "real").chmod(0o640)
    (tmp_path / "link").symlink_to("real")
    with whole_file(tmp_path / "link") as part:
        part.write_text("new")
    assert (tmp_path / "real").read_text() == "new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("name", "message"), [(".", "is a folder"), ("file/a", "not a folder"), ("x" * 300, "too long")]
)
def test_an_impossible_path_is_refused(tmp_path, name, message):
    (tmp_path / "file").touch()
    with pytest.raises(HumansError, match=message):
        check_writable(tmp_path / name)


def test_a_kill_in_mid_write_keeps_the_old_file(checkout, tmp_path):
    (tmp_path / "walk.bvh").write_text("old")
    script = f"""
import os
from humans_addon.engine.files import whole_file
with whole_file({str(tmp_path / "walk.bvh")!r}) as part:
    part.write_text("half")
    os._exit(9)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=checkout).returncode == 9
    assert [path.read_text() for path in tmp_path.iterdir() if not path.name.startswith(".")] == ["old"]
