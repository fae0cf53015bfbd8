#!/bin/sh
# Usage: hosts.sh CERTIFICATES SCHEDULER_HOST WORKER_HOST...
# Starts a cluster over ssh, and stops it on Ctrl-C. Each host needs omicsweep's `dask` on its PATH.
# SSH replaces the ssh command; WORKERS sets the processes on each host (default: one a core).
set -eu
certificates=$1 scheduler=$2 here=$(cd "$(dirname "$0")" && pwd)
shift 2

start() { # a host gets only its own key, for as long as its connection lasts
    parcel=$(tar -czf - -C "$certificates" ca.pem "$2.pem" "$2.key" -C "$here" node.sh | base64 | tr -d '\n')
    {
        echo "$parcel"
        while kill -0 $$ 2>/dev/null && echo; do sleep 1; done
    } | ${SSH:-ssh} "$1" "
        export TLS=\$(mktemp -d) PORT=${PORT:-8786} WORKERS=${WORKERS:-}
        read -r parcel && echo \"\$parcel\" | base64 -d | tar -xzf - -C \"\$TLS\"
        sh \"\$TLS/node.sh\" $2 '$scheduler' </dev/null &
        cat >/dev/null; kill \$!; wait; rm -r \"\$TLS\"" &
}

start "$scheduler" scheduler
for host in "$@"; do start "$host" worker; done
echo "omicsweep run ... --scheduler tls://$scheduler:${PORT:-8786} --tls-ca-file $certificates/ca.pem" \
    "--tls-cert $certificates/client.pem --tls-key $certificates/client.key"
wait
