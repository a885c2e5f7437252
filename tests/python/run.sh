#!/usr/bin/env bash
# Every check of the Python code, and every test that needs a Python.
set -euo pipefail
cd "$(dirname "$0")/../.."
bash tests/python/install.sh
tools=$PWD/.tools/python
bin=$tools/newest-venv/bin
export RUFF_CACHE_DIR=$tools/cache/ruff HYPOTHESIS_STORAGE_DIRECTORY=$tools/cache/hypothesis

"$bin/ruff" check -q
"$bin/ruff" format -q --check

# The MCP client and the SDKs run where there is only loopback. Anyone but root needs a user namespace for that.
((EUID == 0)) && isolate=(unshare --net) || isolate=(unshare --net --map-root-user)
check_python() {
  MYPYPATH=sdk/python/src "$bin/mypy" --strict --cache-dir "$tools/cache/mypy" \
    src/runtimes/python sdk/python/src examples/*.py examples/agents/*.py || return
  for age in oldest newest; do
    "${isolate[@]}" "$tools/$age-venv/bin/python" -m pytest -q -p no:cacheprovider tests/python || return
  done
}
check_python >"$tools/pytest.log" 2>&1 &
status=0
deno test -A --no-check --parallel tests/python || status=1
wait $! || status=1
cat "$tools/pytest.log"
exit $status
