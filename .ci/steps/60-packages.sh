source .ci/install.sh
need rsync rsync
need git git
need ip iproute2
need script bsdutils
deno task test:packages
