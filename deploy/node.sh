#!/bin/sh
# Usage: node.sh scheduler HOST [DASK OPTIONS]     listens on HOST
#        node.sh worker HOST [DASK OPTIONS]        joins the scheduler on HOST
# TLS names the folder from certificates.sh. PORT and DASHBOARD change the scheduler's ports.
set -eu
role=$1 host=$2 port=${PORT:-8786}
shift 2
export DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION=True MALLOC_ARENA_MAX=1
export DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE=False # a paused worker would hang the run
export DASK_DISTRIBUTED__WORKER__DAEMON=False
set -- --tls-ca-file "$TLS/ca.pem" --tls-cert "$TLS/$role.pem" --tls-key "$TLS/$role.key" "$@"
# TLS does not cover the status pages, so they stay on loopback.
case $role in
scheduler)
    exec dask scheduler --protocol tls --host "$host" --port "$port" \
        --dashboard-address "${DASHBOARD:-127.0.0.1:8787}" "$@"
    ;;
worker)
    exec dask worker "tls://$host:$port" --nthreads 1 --nworkers "${WORKERS:-$(nproc)}" \
        --no-dashboard --dashboard-address 127.0.0.1:0 "$@"
    ;;
esac
echo "The role should be scheduler or worker." >&2
exit 2
