#!/usr/bin/env bash
# Runs the end-to-end suite on exactly the files that get compiled: away from the checkout, with an empty Deno cache and
# no network but loopback. Linux only.
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export MCP_DISCOVERY_BIN=$scratch/staged MCP_DISCOVERY_TEST_DENO_DIR=$scratch/deno
deno run -A scripts/compile.ts --stage-only "$MCP_DISCOVERY_BIN"

(($# > 0)) || set -- tests/e2e tests/servers
bash tests/support/loopback_only.sh deno test -A --no-check --parallel "$@"
