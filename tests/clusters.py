"""Real clusters on loopback, started by the scripts in deploy/."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

from distributed import Client, Security
from studies import ROOT

WITH_DASK = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def running(command, **options):
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class TLSCluster(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.tls, port = folder / "tls", free_port()
        subprocess.run([ROOT / "deploy/certificates.sh", self.tls], check=True)
        self.environment = WITH_DASK | {"TLS": str(self.tls), "PORT": str(port), "WORKERS": "1"}
        self.environment["DASHBOARD"] = "127.0.0.1:0"
        self.file = folder / "scheduler.json"
        self.scheduler = self.start("scheduler", "--scheduler-file", self.file)
        files = {"tls_ca_file": "ca.pem", "tls_cert": "client.pem", "tls_key": "client.key"}
        self.options = {name: self.tls / file for name, file in files.items()}
        ca, cert, key = map(str, self.options.values())
        security = Security(tls_ca_file=ca, tls_client_cert=cert, tls_client_key=key)
        self.address = self.options["scheduler"] = f"tls://127.0.0.1:{port}"
        self.client = self.enter_context(
            Client(self.address, security=security, set_as_default=False, timeout=60)
        )

    def start(self, role, *options, prefix=(), **environment):
        command = [*prefix, ROOT / "deploy/node.sh", role, "127.0.0.1", *options]
        command += ["--host", "127.0.0.1"] * (role == "worker")
        return self.enter_context(
            running(command, env=self.environment | environment, cwd=self.tls.parent)
        )
