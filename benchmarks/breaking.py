"""Break a run at a seeded random moment, resume it, and compare with an undisturbed one.

Usage: python benchmarks/breaking.py [TRIALS]. The full disk is a small tmpfs, so this needs root.
"""

import random
import re
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
from measure import OMICSWEEP, SMALL, background, predictions, wait_until, write_sweep

from omicsweep.jobs import open_run

DASK = OMICSWEEP.with_name("dask")


def alive(processes):
    return [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


def own_scheduler(stack, folder):
    file, loopback = (
        folder / "scheduler.json",
        ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"),
    )
    scheduler = stack.enter_context(
        background(DASK, "scheduler", *loopback, "--port", 0, "--scheduler-file", file)
    )
    stack.enter_context(
        background(
            DASK, "worker", *loopback, "--scheduler-file", file, "--nworkers", 2, "--nthreads", 1
        )
    )
    wait_until(lambda: file.exists() and file.stat().st_size)
    return scheduler, ["--scheduler", file]


def break_once(stack, blow, command, folder, moment, rng):
    """Give the broken run's exit status."""
    out = command[-1]
    if blow == "full disk":
        subprocess.run(
            ["mount", "-t", "tmpfs", "-o", f"size={rng.randint(900, 1500)}k", "none", out.parent],
            check=True,
        )
        stack.callback(subprocess.run, ["umount", "--lazy", out.parent])
    with ExitStack() as cluster:
        scheduler, options = own_scheduler(cluster, folder) if blow == "scheduler" else (None, [])
        client = cluster.enter_context(background(*command, *options, stderr=subprocess.PIPE))
        wait_until(lambda: any(out.glob("results/*.zip")) or client.poll() is not None)
        children = client.children(recursive=True) if client.poll() is None else []
        time.sleep(moment)
        if blow == "worker":
            rng.choice([child for child in children if child.ppid() != client.pid]).kill()
        elif blow != "full disk":
            (scheduler or client).kill()
        assert b"Traceback" not in (said := client.communicate(timeout=120)[1]), said.decode()
        wait_until(lambda: not alive(children), 30)
    if blow == "full disk":
        subprocess.run(["mount", "-o", "remount,size=100m", out.parent], check=True)
    if blow == "truncated file":
        path = rng.choice(sorted(out.glob("results/*.zip")))
        path.write_bytes(path.read_bytes()[: rng.randrange(path.stat().st_size)])
    return client.returncode


def main(trials=25):
    with tempfile.TemporaryDirectory() as root:
        sweep = write_sweep(Path(root) / "sweep.yaml", **SMALL, seeds=[0, 1])
        command = [OMICSWEEP, "run", sweep, "--no-report", "-o"]
        subprocess.run([*command, calm := Path(root) / "calm"], check=True, capture_output=True)
        span = sum(open_run(calm).folder.results.seconds().values()) / 2
        for seed in range(int(trials)):
            blow = ("worker", "scheduler", "client", "full disk", "truncated file")[seed % 5]
            rng, out = random.Random(seed), Path(root, str(seed), "disk/run")
            out.parent.mkdir(parents=True)
            with ExitStack() as stack:
                moment = rng.uniform(0, 0.8 * span)
                status = break_once(stack, blow, [*command, out], out.parents[1], moment, rng)
                before = set(results := open_run(out).folder.results)
                logged = (log := results.folder / "seconds.log").stat().st_size
                subprocess.run([*command, out], check=True, capture_output=True)
                refitted = before & set(re.findall(r"\n(\w+) ", log.read_text()[logged:]))
                same = predictions(out).equals(predictions(calm))
            print(
                f"{seed:2} {blow:15} exit {status:3}, {len(before):3} results kept, "
                f"{len(refitted)} refitted, identical: {same}",
                flush=True,
            )
            assert same and not refitted


if __name__ == "__main__":
    main(*sys.argv[1:])
