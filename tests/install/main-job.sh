#!/usr/bin/env bash
# Scales a simulated pool with the provider that is on PATH. Runs inside scripts/test-install's root.
set -eu
cd "$(mktemp -d)"

await_port() {
  for _ in {1..100}; do
    (: <"/dev/tcp/127.0.0.1/$1") 2>/dev/null && return
    sleep 0.2
  done
  return 1
}

timeout 60 /opt/oci-sim --tenancy /opt/tenancy.yaml --credentials "$PWD" --port 28080 &
children=($!)
trap 'kill "${children[@]}"; wait' EXIT
await_port 28080
timeout 60 oci-autoscaler-provider --oci-config="$PWD/config" --oci-endpoint=http://127.0.0.1:28080 \
  --address=127.0.0.1:28086 --metrics-address= --nodes=0:4:ocid1.nodepool.oc1.iad.gpu &
children+=($!)
await_port 28086
/opt/play-autoscaler 127.0.0.1:28086
