"""`--cluster` on a real one-node Slurm, from Debian's slurmctld, slurmd, slurm-client and munge.

Run as root in a network namespace of its own: unshare -n python benchmarks/on_slurm.py
"""

import os
import socket
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

from measure import OMICSWEEP, SMALL, background, predictions, wait_until, write_sweep

CONFIGURATION = """\
ClusterName=one
SlurmctldHost={node}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/ctld.pid
SlurmdPidFile={folder}/d.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName={node} NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000 State=IDLE
PartitionName=all Nodes=ALL Default=YES State=UP
"""


def said(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300)


def main():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "Start this under unshare -n."
    # Slurm resolves no address unless some interface has one besides 127.0.0.1.
    for words in ("link set lo up", "address add 10.77.0.1/32 dev lo"):
        subprocess.run(["ip", *words.split()], check=True)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)
        os.chdir(folder)
        (folder / "key").write_bytes(os.urandom(128))
        (folder / "slurm.conf").write_text(
            CONFIGURATION.format(node=socket.gethostname(), folder=folder)
        )
        os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
        files = [f"--{name}-file={folder / name}" for name in ("key", "pid", "seed")]
        stack.enter_context(background("munged", "-F", "-f", f"--socket={folder}/munge", *files))
        wait_until((folder / "munge").exists, 20)
        for daemon in ("slurmctld", "slurmd"):
            stack.enter_context(background(daemon, "-D"))
        wait_until(lambda: "idle" in said("sinfo").stdout, 40)
        sweep = write_sweep(folder / "sweep.yaml", **SMALL, seeds=list(range(6)))
        queue = {
            "type": "slurm",
            "maximum_jobs": 2,
            "cores": 1,
            "memory": "2GB",
            "host": "127.0.0.1",
        }
        cluster = write_sweep(folder / "slurm.yaml", **queue, shared_temp_directory=str(folder))
        for name, options in (("local", []), ("slurm", ["--cluster", cluster])):
            done = said(OMICSWEEP, "run", sweep, "-o", folder / name, "--no-report", *options)
            assert not done.returncode, done.stderr
        same = predictions(folder / "slurm").equals(predictions(folder / "local"))
        wait_until(lambda: not said("squeue", "-h").stdout, 60)
        jobs = said("squeue", "-h", "-t", "all", "-o", "%T").stdout.split()
        print(f"{said('sinfo', '-V').stdout.strip()}: same as the local run: {same}; jobs: {jobs}")


if __name__ == "__main__":
    main()
