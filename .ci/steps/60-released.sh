source .ci/install.sh
need git git
need python3 python3
python3 -m pip --version >/dev/null 2>&1 || need pip3 python3-pip
deno task test:released
