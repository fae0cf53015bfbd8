"""A scheduler, two workers and a client on four hosts with no shared folder, over mutual TLS.

The hosts are network namespaces, so this needs root. With SeaweedFS's `weed` on PATH, the sweep
runs once more from an S3 store.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from measure import OMICSWEEP, SHARED, SMALL, background, predictions, wait_until, write_sweep

DEPLOY = Path(__file__).parents[1] / "deploy"
CLIENT, SCHEDULER, *WORKERS = HOSTS = [f"10.77.0.{i}" for i in range(1, 5)]
SECRET = "not-for-any-log"


def host(address):
    return f"omicsweep-{os.getpid()}-{address}"


def on(address, *command, **options):
    whole = ["ip", "netns", "exec", host(address), *map(str, command)]
    return subprocess.run(whole, capture_output=True, text=True, timeout=300, **options)


def make_network(stack):
    def ip(words):
        subprocess.run(["ip", *words.split()], check=True)

    for name in map(host, ["switch", *HOSTS]):
        ip(f"netns add {name}")
        stack.callback(ip, f"netns delete {name}")
    ip(f"-n {host('switch')} link add bridge up type bridge")
    for i, address in enumerate(HOSTS):
        ip(f"-n {host('switch')} link add port{i} type veth peer eth0 netns {host(address)}")
        ip(f"-n {host('switch')} link set port{i} master bridge up")
        for words in (f"address add {address}/24 dev eth0", "link set eth0 up", "link set lo up"):
            ip(f"-n {host(address)} {words}")


def start_s3(stack, folder):
    (folder / "s3").mkdir()
    server = f"weed server -s3 -dir={folder / 's3'} -ip={CLIENT} -master.volumeSizeLimitMB=64"
    stack.callback(
        stack.enter_context(background("ip", "netns", "exec", host(CLIENT), *server.split())).kill
    )
    bucket = "import s3fs; s3fs.S3FileSystem().mkdir('studies')"
    wait_until(lambda: not on(CLIENT, sys.executable, "-c", bucket).returncode)
    entry, url = SMALL["datasets"]["tcma"], "s3://studies/tcma.zarr"
    on(
        CLIENT,
        OMICSWEEP,
        "import",
        entry["matrix"],
        "--samples",
        entry["samples"],
        "-o",
        url,
        check=True,
    )
    return SMALL | {"datasets": {"tcma": {"matrix": url, "label": entry["label"]}}}


def main():
    os.environ |= {"PATH": f"{OMICSWEEP.parent}:{os.environ['PATH']}", "WORKERS": "1"}
    os.environ |= {"AWS_ACCESS_KEY_ID": "benchmark", "AWS_SECRET_ACCESS_KEY": SECRET}
    os.environ |= {"AWS_ENDPOINT_URL": f"http://{CLIENT}:8333", "AWS_EC2_METADATA_DISABLED": "true"}
    os.environ["no_proxy"] = "*"
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        make_network(stack)
        subprocess.run([DEPLOY / "certificates.sh", tls := folder / "tls"], check=True)
        hide = f"mount -t tmpfs none {folder}; mount -t tmpfs none {SHARED}"
        (ssh := folder / "ssh").write_text(f'exec ip netns exec {host("$1")} sh -c "{hide}; $2"\n')
        cluster = DEPLOY / "hosts.sh", tls, SCHEDULER, *WORKERS
        stack.enter_context(background(*cluster, env=os.environ | {"SSH": f"sh {ssh}"}))
        wait_until(lambda: all(":8786" in on(worker, "ss", "-tn").stdout for worker in WORKERS))

        def run(sweep, name, *options):
            file = write_sweep(folder / "sweep.yaml", **sweep)
            return on(CLIENT, OMICSWEEP, "run", file, "-o", folder / name, *options)

        run(SMALL, "local").check_returncode()
        remote = "--scheduler", f"tls://{SCHEDULER}:8786", "--tls-ca-file", tls / "ca.pem"
        refused = run(SMALL, "stranger", *remote)
        print(f"Without a certificate, exit status {refused.returncode}: {refused.stderr.strip()}")
        remote += "--tls-cert", tls / "client.pem", "--tls-key", tls / "client.key"
        sweeps = {"sent to the workers": SMALL}
        sweeps |= {"on S3": start_s3(stack, folder)} if shutil.which("weed") else {}
        for name, sweep in sweeps.items():
            done = run(sweep, name, *remote)
            assert not done.returncode, done.stderr
            same = predictions(folder / name).equals(predictions(folder / "local"))
            written = [path.read_bytes() for path in (folder / name).rglob("*") if path.is_file()]
            leaked = any(SECRET.encode() in text for text in [*written, done.stderr.encode()])
            print(f"Store {name}: identical to the local run: {same}; secret found: {leaked}")
        pages = [line.split()[3] for line in on(SCHEDULER, "ss", "-ltnH").stdout.splitlines()]
        print(f"The scheduler listens on {sorted(pages)}")


if __name__ == "__main__":
    main()
