name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # The steps install Debian's packages, and need root for namespaces and a private systemd.
    container:
      image: node:22-bookworm
      options: --privileged --init
    steps:
      - uses: actions/checkout@v5
        with:
          # One step builds the released commit.
          fetch-depth: 0
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # To build actionlint.
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - run: bash .ci/run
