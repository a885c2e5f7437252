#!/usr/bin/env bash
# Installs into .tools/python: the oldest and newest Python, uv, and an environment on each with the SDK's wheel.
set -euo pipefail
cd "$(dirname "$0")/../.."
tools=$PWD/.tools/python
export UV_CACHE_DIR=$tools/cache MAMBA_ROOT_PREFIX=$tools/cache/mamba
command -v micromamba >/dev/null || { echo "These tests get their Pythons with micromamba. Install it first."; exit 1; }

from_conda_forge() {
  [[ -e "$tools/$1/.done" ]] && return
  rm -rf "${tools:?}/$1"
  micromamba create -q -y --no-pyc -p "$tools/$1" -c conda-forge --override-channels "python=$2" >/dev/null
  touch "$tools/$1/.done"
}
from_conda_forge oldest 3.9.23
from_conda_forge newest 3.15.1
uv=$tools/uv/bin/uv
[[ -x "$uv" ]] || "$tools/newest/bin/python" -m pip install -q --target "$tools/uv" uv==0.13.15 --root-user-action ignore

rm -rf "$tools/wheel"
"$uv" build -q --python "$tools/newest/bin/python" --out-dir "$tools/wheel" sdk/python
for age in oldest newest; do
  "$uv" venv -q --allow-existing --python "$tools/$age/bin/python" "$tools/$age-venv"
  "$uv" pip install -q --python "$tools/$age-venv" --reinstall-package mcp-discovery-sdk \
    -r "tests/python/requirements-$age.txt" "$tools"/wheel/*.whl
done
# uv compiles nothing, and the first import of these would use up a tool file's time to load.
"$tools/newest-venv/bin/python" -c "from fastmcp import Context; import mcp.server.mcpserver"
