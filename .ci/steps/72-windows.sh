source .ci/install.sh
need unshare util-linux
deno task test:windows
