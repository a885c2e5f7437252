source .ci/install.sh
need rsync rsync
need git git
need python3 python3
need ip iproute2
need script bsdutils
deno task test:packages
