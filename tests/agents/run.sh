#!/usr/bin/env bash
# Runs the real-agent tests, or those that the arguments name, in a network namespace that has only loopback.
set -euo pipefail
cd "$(dirname "$0")/../.."
bash tests/agents/install.sh
(($# > 0)) || set -- tests/agents
# Anyone but root needs a user namespace as well.
((EUID == 0)) && isolate=(unshare --net) || isolate=(unshare --net --map-root-user)
exec "${isolate[@]}" sh -c 'ip link set lo up && exec deno test -A --no-check --cached-only --parallel "$@"' sh "$@"
