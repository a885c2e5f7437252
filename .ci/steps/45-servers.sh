source .ci/install.sh
need ps procps
deno task test:servers
