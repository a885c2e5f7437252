#!/bin/sh
# Runs a `systemd --user` for $HOME and $XDG_RUNTIME_DIR, on a machine that need not have booted with systemd. Takes root.
#
# systemd rearranges every process in its control group, so it gets an empty one, and mounts of its own.
set -eu
if [ $# -eq 0 ]; then exec unshare --mount --net "$0" --inside; fi

mount -t tmpfs tmpfs /run
mkdir -p /run/systemd/system /run/cgroups
mount -t cgroup2 cgroup2 /run/cgroups
group=/run/cgroups$(sed -n 's/^0:://p' /proc/self/cgroup)/mcp-discovery-test-$$
mkdir "$group"
trap 'find "$group" -depth -type d -delete' EXIT

# shellcheck disable=SC2016
sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' "$group" unshare --cgroup --mount sh -c \
  'mount -t tmpfs tmpfs /sys/fs/cgroup && mount -t cgroup2 cgroup2 /sys/fs/cgroup && exec /lib/systemd/systemd --user'
