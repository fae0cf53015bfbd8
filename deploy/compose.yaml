# In this folder, with the certificates in ./tls and the sweep in $DATA:
#   export OWNER=$(id -u) DATA=/path/to/study
#   docker compose up --build -d --scale worker=4
#   docker compose run --rm client run sweep.yaml -o run --scheduler tls://scheduler:8786 \
#     --tls-ca-file /tls/ca.pem --tls-cert /tls/client.pem --tls-key /tls/client.key
x-node: &node
  image: omicsweep
  user: ${OWNER:?set OWNER to your user id, so that the keys can be read}
  init: true
  volumes: ["./tls:/tls:ro"]

services:
  scheduler:
    <<: *node
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: [node.sh, scheduler, scheduler]
    environment: {DASHBOARD: "scheduler:8787"}
    ports: ["127.0.0.1:8787:8787"] # the dashboard, for this machine only; the scheduler is not published
  worker:
    <<: *node
    pull_policy: never
    command: [node.sh, worker, scheduler]
    environment: {WORKERS: "1"}
    depends_on: [scheduler]
  client:
    <<: *node
    pull_policy: never
    profiles: [client]
    entrypoint: [omicsweep]
    working_dir: /data
    volumes: ["./tls:/tls:ro", "${DATA:-.}:/data"]
