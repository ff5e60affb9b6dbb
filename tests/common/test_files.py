"""Reading a file stops at its limit. Writing one changes its content, and nothing else about it."""

import os
import stat
import subprocess
from pathlib import Path

import pytest

from ada_verify import InputError
from ada_verify.common.files import read_bytes, read_text, require_writable, write_atomically


def test_a_link_stays_a_link_and_a_private_file_stays_private(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch(mode=0o600)
    link.symlink_to(file)
    write_atomically(link, "new")
    assert link.is_symlink()
    assert (file.read_text(), stat.S_IMODE(file.stat().st_mode)) == ("new", 0o600)


def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(InputError, match="not a regular file"):
        require_writable(pipe)
    with pytest.raises(InputError, match="not a regular file"):
        write_atomically(pipe, "text")
    assert pipe.is_fifo()


def test_the_longest_name_is_written_and_a_longer_one_is_refused_early(tmp_path):
    longest = "a" * os.pathconf(tmp_path, "PC_NAME_MAX")
    write_atomically(tmp_path / longest, "text")
    assert [file.name for file in tmp_path.iterdir()] == [longest]
    with pytest.raises(InputError, match="cannot write"):
        require_writable(tmp_path / f"{longest}a")


@pytest.mark.parametrize("name", ["holdout.py", "rows.NPY", "pyproject.toml"])
def test_a_users_input_is_never_taken_for_an_output(tmp_path, name):
    (tmp_path / name).touch()
    with pytest.raises(InputError, match="would overwrite"):
        require_writable(tmp_path / name)


def test_a_file_is_read_up_to_its_limit_and_no_further(tmp_path):
    (file := tmp_path / "file").write_bytes(b"\xef\xbb\xbfa\r\nb")
    assert read_text(file, max_bytes=7) == "a\nb"
    with pytest.raises(InputError, match="limit of 6 bytes"):
        read_text(file, max_bytes=6)


def test_a_pipe_is_read_and_one_that_never_ends_is_refused():
    def output_of(*command):
        with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
            return read_bytes(Path(f"/dev/fd/{writer.stdout.fileno()}"), max_bytes=3)

    assert output_of("echo", "ab") == b"ab\n"
    with pytest.raises(InputError, match="limit of 3 bytes"):
        output_of("yes")


@pytest.mark.parametrize(
    "line",
    [
        "check /dev/zero",
        "check zero.toml",
        "replay /dev/zero",
        "explore empirical --n 10 --k 2 --population zero.npy",
    ],
)
def test_a_device_is_refused_at_once(cli, project, line):
    for name in ("zero.toml", "zero.npy"):
        (project.path / name).symlink_to("/dev/zero")
    done = cli(line)
    assert done.status == 2
    assert "a device" in done.err or "not a regular file" in done.err
