#!/bin/sh
# Usage: certificates.sh FOLDER
# Makes an authority, and a certificate for the scheduler, the workers and the client.
# Whoever holds one of the keys can run code on the cluster.
set -eu
umask 077
mkdir "$1"
cd "$1"
new="openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365"
$new -subj /CN=omicsweep -addext keyUsage=critical,keyCertSign -keyout ca.key -out ca.pem 2>/dev/null
for role in scheduler worker client; do
    $new -subj "/CN=$role" -addext basicConstraints=critical,CA:FALSE -CA ca.pem -CAkey ca.key \
        -keyout "$role.key" -out "$role.pem" 2>/dev/null
done
rm ca.key # so that no further certificate can be made
