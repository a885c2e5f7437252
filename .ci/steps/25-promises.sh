source .ci/install.sh
need python3 python3
need unshare util-linux
# A few rounds of each promise. They mostly wait, so more run at once than there are cores.
CI=1 DENO_JOBS=4 deno test -A --no-check --parallel tests/stress/
