source .ci/install.sh
need chromium chromium
need unshare util-linux
need ip iproute2
need ps procps
deno task test:page
