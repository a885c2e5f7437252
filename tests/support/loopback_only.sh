#!/usr/bin/env bash
# Runs a command in a Linux network namespace that has only loopback.
set -euo pipefail
isolate=(unshare --net)
# Anyone but root needs a user namespace as well.
((EUID == 0)) || isolate+=(--map-root-user)
exec "${isolate[@]}" sh -c 'PATH="$PATH:/usr/sbin" ip link set lo up && exec "$@"' sh "$@"
