# Tests the program on one platform, both on Deno and compiled, and keeps the binary.
name: Platform

on:
  workflow_call:
    inputs:
      runner: { type: string, required: true }
      file: { type: string, required: true }

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 45
    env:
      NO_COLOR: "1"
      MCP_DISCOVERY_BIN: ${{ github.workspace }}/release/${{ inputs.file }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - run: deno install --frozen

      - name: Choose the end-to-end tests. On Windows, those that need no POSIX
        run: |
          if [[ $RUNNER_OS == Windows ]]; then grep ^tests/ tests/windows/suite.txt; else printf '%s\n' tests/e2e tests/servers; fi \
            >"$RUNNER_TEMP/suite"

      - name: End-to-end tests on Deno, as the npm package runs
        run: |
          unset MCP_DISCOVERY_BIN
          deno task build
          xargs deno test -A --no-check --parallel <"$RUNNER_TEMP/suite"

      - run: deno task compile

      - name: The version is the tag's
        if: github.ref_type == 'tag'
        run: test "$("$MCP_DISCOVERY_BIN" --version)" = "mcp-discovery ${GITHUB_REF_NAME#v}"

      - name: End-to-end tests on the binary
        run: xargs deno test -A --no-check --parallel <"$RUNNER_TEMP/suite"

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

      - uses: actions/upload-artifact@v7
        with:
          name: ${{ inputs.file }}
          path: release/${{ inputs.file }}
          if-no-files-found: error
