#!/usr/bin/env bash
# Runs the real-agent tests, or those that the arguments name, in a network namespace that has only loopback.
set -euo pipefail
cd "$(dirname "$0")/../.."
bash tests/agents/install.sh
(($# > 0)) || set -- tests/agents
exec bash tests/support/loopback_only.sh deno test -A --no-check --cached-only --parallel "$@"
