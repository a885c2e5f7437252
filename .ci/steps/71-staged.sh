source .ci/install.sh
need ps procps
need rsync rsync
need unshare util-linux
need ip iproute2
deno task test:staged
