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
      - uses: actions/checkout@v6
        with:
          # One step builds the released commit.
          fetch-depth: 0
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # The steps take MinIO, uv, Node and the linters from conda-forge.
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: bash .ci/run

  platforms:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: macos-15, file: mcp-discovery-macos-arm64 }
          - { runner: windows-2025, file: mcp-discovery-windows-x64.exe }
          - { runner: ubuntu-24.04, file: mcp-discovery-linux-x64 }
    uses: ./.github/workflows/platform.yml
    with:
      runner: ${{ matrix.runner }}
      file: ${{ matrix.file }}
