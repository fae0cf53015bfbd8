# From the repository's root: docker build -f deploy/Dockerfile -t omicsweep .
FROM python:3.12-slim
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
COPY pyproject.toml README.md LICENSE /source/
COPY engine /source/engine
COPY jobs /source/jobs
COPY storage /source/storage
RUN pip install --no-cache-dir /source
COPY deploy/node.sh /usr/local/bin/
# Any user id may run it, so whatever is written goes to /tmp.
ENV TLS=/tls HOME=/tmp NUMBA_CACHE_DIR=/tmp/numba
WORKDIR /tmp
USER 1000
CMD ["omicsweep", "--help"]
