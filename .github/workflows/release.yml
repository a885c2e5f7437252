# A tag vX.Y.Z is published only after each binary has passed the end-to-end tests on its own platform.
# Started by hand, this does everything but publish.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  DENO_VERSION: 2.9.6
  NO_COLOR: "1"

defaults:
  run:
    shell: bash

jobs:
  binary:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, file: mcp-discovery-linux-x64 }
          - { runner: ubuntu-24.04-arm, file: mcp-discovery-linux-arm64 }
          - { runner: macos-15-intel, file: mcp-discovery-macos-x64 }
          - { runner: macos-15, file: mcp-discovery-macos-arm64 }
          - { runner: windows-2025, file: mcp-discovery-windows-x64.exe }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    env:
      MCP_DISCOVERY_BIN: ${{ github.workspace }}/release/${{ matrix.file }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: denoland/setup-deno@v2
        with:
          deno-version: ${{ env.DENO_VERSION }}
      - run: deno install --frozen
      - run: deno task compile

      - name: The version is the tag's
        if: github.ref_type == 'tag'
        run: test "$("$MCP_DISCOVERY_BIN" --version)" = "mcp-discovery ${GITHUB_REF_NAME#v}"

      - name: End-to-end tests on the binary
        if: runner.os != 'Windows'
        run: deno test -A --no-check --parallel tests/e2e

      - name: End-to-end tests on the binary, less those that need POSIX
        if: runner.os == 'Windows'
        run: grep ^tests/ tests/windows/suite.txt | xargs deno test -A --no-check

      - name: A tool runs with no Deno on the PATH
        run: |
          export MCP_DISCOVERY_HOME=$RUNNER_TEMP/alone
          PATH=/usr/bin:/bin "$MCP_DISCOVERY_BIN" new hello
          test "$(PATH=/usr/bin:/bin "$MCP_DISCOVERY_BIN" call hello --args '{"name":"Ada"}')" = "Hello, Ada."
          "$MCP_DISCOVERY_BIN" stop

      - name: The platform's own manager runs the service
        run: |
          if [[ $RUNNER_OS == Linux ]]; then
            sudo loginctl enable-linger "$USER"
            sudo systemctl start "user@$UID"
            export XDG_RUNTIME_DIR=/run/user/$UID
          fi
          export MCP_DISCOVERY_HOME="$RUNNER_TEMP/100% mine"
          "$MCP_DISCOVERY_BIN" service install
          "$MCP_DISCOVERY_BIN" restart
          "$MCP_DISCOVERY_BIN" status --json | jq --exit-status .service.active
          "$MCP_DISCOVERY_BIN" service uninstall

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.file }}
          path: release/${{ matrix.file }}
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: binary
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: release
          merge-multiple: true
      - name: Add the checksums, and an install script that knows this release's address
        working-directory: release
        run: |
          sha256sum mcp-discovery-* >SHA256SUMS
          address=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME
          sed "s|^release=''\$|release='$address'|" ../scripts/install.sh >install.sh
          grep --quiet --fixed-strings "$address" install.sh
          sh install.sh --from "file://$PWD" --to "$RUNNER_TEMP/bin"
      - run: gh release create "$GITHUB_REF_NAME" release/* --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
