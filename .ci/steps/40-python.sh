source .ci/install.sh
need unshare util-linux
need ps procps
deno task test:python
