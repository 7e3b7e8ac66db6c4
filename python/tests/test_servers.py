import os
import select
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from support import RecordingLabeler, assert_exact, is_same_cluster, make_rows, start_server

import akin


def test_remote_server_keeps_the_run_and_needs_its_token():
    Path("token").write_text("secret-token-of-the-test\n")
    with start_server("--token-file=token") as (_, address):
        with pytest.raises(akin.AkinError, match="token"):
            akin.cluster(make_rows(), labeler=is_same_cluster, server=address)
        result = akin.cluster(make_rows(), labeler=is_same_cluster, server=address, token="secret-token-of-the-test")
        result.name_cluster(1, "first")
        assert_exact(result)
        again = akin.cluster(make_rows(), labeler=is_same_cluster, server=address, token_file="token")
        assert again.clusters[1].name == "first"
    assert not Path(".akin").exists()


def test_function_continues_after_a_server_restart():
    recorder = RecordingLabeler()
    with ExitStack() as servers:
        process, address = servers.enter_context(start_server())

        def labeler(a, b):
            if recorder.call_count == 30:
                process.kill()
                process.wait()
                servers.enter_context(start_server(f"--listen={address}"))
            return recorder(a, b)

        assert_exact(akin.cluster(make_rows(), labeler=labeler, server=address))
    recorder.assert_no_repeated_pair()


def test_no_child_process_remains_after_a_call():
    akin.cluster(make_rows(), labeler=is_same_cluster)
    with pytest.raises(ZeroDivisionError):
        akin.cluster(make_rows(9), labeler=lambda a, b: 1 / 0)
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)


def test_no_process_outlives_a_killed_interpreter():
    # Each child inherits the write end of a pipe, so the read end reaches EOF only when all of them have exited.
    program = """
import functools, os, signal, subprocess, sys, akin
subprocess.Popen = functools.partial(subprocess.Popen, pass_fds=[int(sys.argv[1])])
akin.cluster(["a", "b", "c"], labeler=lambda a, b: os.kill(os.getpid(), signal.SIGKILL))
"""
    read_end, write_end = os.pipe()
    interpreter = subprocess.run([sys.executable, "-c", program, str(write_end)], pass_fds=[write_end], check=False)
    os.close(write_end)
    assert interpreter.returncode == -signal.SIGKILL
    with open(read_end, "rb") as pipe:
        assert select.select([pipe], [], [], 60)[0] == [pipe]
        assert pipe.read() == b""
