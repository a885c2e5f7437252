#!/usr/bin/env bash
# Builds the released commit from git history into .tools/released, with its Python SDK beside it.
set -euo pipefail
cd "$(dirname "$0")/../.."
commit=73092c4
folder=$PWD/.tools/released
# Two suites that need it may start at once.
exec 9<tests/released/install.sh
flock 9
[[ "$(cat "$folder/.commit" 2>/dev/null)" == "$commit" ]] && exit
git cat-file -e "$commit^{commit}" 2>/dev/null ||
  { echo "These tests build commit $commit, which this clone lacks. Run: git fetch --unshallow"; exit 1; }

rm -rf "$folder"
mkdir -p "$folder"
git archive "$commit" | tar -x -C "$folder"
cd "$folder"
deno install --frozen --quiet
deno task -q build
PIP_ROOT_USER_ACTION=ignore python3 -m pip install -q --disable-pip-version-check --target site-packages ./sdk/python
echo "$commit" >.commit
