#!/usr/bin/env bash
# Installs MinIO and uv with micromamba, and runs these tests in a Linux network namespace that has only loopback.
set -euo pipefail
cd "$(dirname "$0")/../.."

programs=(minio-server=2025.01.20.14.49.07 uv=0.12.21)
prefix="$PWD/.tools/packages-$(cksum <<<"${programs[*]}" | cut -d " " -f 1)"
export MINIO="$prefix/bin/minio" UV="$prefix/bin/uv"
if [[ ! -x "$MINIO" || ! -x "$UV" ]]; then
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${programs[@]}"
fi

exec bash tests/support/loopback_only.sh deno test -A --no-check --parallel "${@:-tests/packages}"
