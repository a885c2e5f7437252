source .ci/install.sh
need ps procps
need rsync rsync
# The README's two commands.
deno task demo
deno task test
