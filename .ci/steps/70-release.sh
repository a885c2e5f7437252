source .ci/install.sh
need zsh zsh
need fish fish
need systemctl systemd
need script bsdutils
need curl curl
need python3 python3

# actionlint also runs shellcheck on each step of a workflow.
linters=$PWD/.tools/linters
if [[ ! -x $linters/bin/actionlint ]]; then
  if command -v micromamba >/dev/null; then
    micromamba create -q -y -p "$linters" --override-channels -c conda-forge actionlint=1.7.12 shellcheck
  else
    need shellcheck shellcheck
    GOBIN=$linters/bin go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
  fi
fi
PATH=$linters/bin:$PATH actionlint
PATH=$linters/bin:$PATH shellcheck --severity=warning scripts/install.sh tests/{release,windows}/*.sh

deno task test:release
