import subprocess
import sys

from wellworn.graph.local.processes import stop_orphan


def test_a_recorded_id_is_stopped_only_while_it_names_the_same_program(tmp_path):
    command = [sys.executable, "-c", "print(flush=True); input()", "--home-dir=mine"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        (tmp_path / "pid").write_text(str(process.pid))
        stop_orphan(tmp_path / "pid", "--home-dir=another")
        assert process.poll() is None
        stop_orphan(tmp_path / "pid", "--home-dir=mine")
        assert process.poll() is not None
