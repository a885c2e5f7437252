#!/usr/bin/env bash
# Installs MinIO, and runs these tests in a network namespace that has only loopback. Needs Linux and micromamba.
set -euo pipefail
cd "$(dirname "$0")/../.."

MINIO_VERSION=2025.01.20.14.49.07
export MINIO="$PWD/.tools/minio-$MINIO_VERSION/bin/minio"
if [[ ! -x "$MINIO" ]]; then
  micromamba create --yes --quiet --prefix "${MINIO%/bin/minio}" --override-channels --channel conda-forge \
    "minio-server=$MINIO_VERSION"
fi

isolate=(unshare --net)
((EUID == 0)) || isolate+=(--map-root-user)
PATH="$PATH:/usr/sbin" exec "${isolate[@]}" bash -c 'ip link set lo up && exec "$@"' - \
  deno test -A --no-check "${@:-tests/packages}"
