# A tag vX.Y.Z is published only after each binary has passed the end-to-end tests on its own platform.
# Started by hand, this does everything but publish.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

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
    uses: ./.github/workflows/platform.yml
    with:
      runner: ${{ matrix.runner }}
      file: ${{ matrix.file }}

  publish:
    if: github.event_name == 'push'
    needs: binary
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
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
