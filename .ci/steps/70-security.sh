source .ci/install.sh
need npm npm
need python3 python3
deno task -q test:conformance
deno task -q test:second-user
