#!/bin/sh
# Installs the mcp-discovery binary for this machine, without root. Running it again upgrades.
#
#   sh install.sh [--from URL] [--to DIR]
#
# URL is the folder that holds a release's binaries and SHA256SUMS. DIR is ~/.local/bin unless given.
set -eu

# The copy that is published with a release has that release's address here.
release=''

fail() {
  printf 'error: %s\n' "$1" >&2
  exit "${2:-1}"
}

has() { command -v "$1" >/dev/null 2>&1; }

# Sets $asset, the name of this platform's binary, and $ending.
pick_platform() {
  ending=''
  case $(uname -m) in
    x86_64 | amd64) arch=x64 ;;
    aarch64 | arm64) arch=arm64 ;;
    *) fail "There is no binary for the $(uname -m) processor." ;;
  esac
  case $(uname -s) in
    Linux)
      os=linux
      if ldd --version 2>&1 | grep -q musl; then fail "The binary needs glibc, and this system has musl."; fi
      ;;
    Darwin)
      os=macos
      # A terminal under Rosetta says x86_64.
      if [ "$(sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ]; then arch=arm64; fi
      ;;
    MINGW* | MSYS* | CYGWIN*) os=windows arch=x64 ending=.exe ;;
    *) fail "There is no binary for $(uname -s)." ;;
  esac
  asset=mcp-discovery-$os-$arch$ending
}

download() {
  if has curl; then
    curl --fail --silent --show-error --location --proto-redir =https --output "$work/$1" "$release/$1"
  elif has wget; then
    wget --quiet --output-document "$work/$1" "$release/$1"
  else
    fail "This needs curl or wget."
  fi || fail "Cannot download $release/$1. Nothing was installed."
}

verify() {
  expected=$(tr -d '\r' <"$work/SHA256SUMS" | awk -v name="$asset" '$2 == name || $2 == "*" name { print $1 }')
  [ -n "$expected" ] || fail "$release/SHA256SUMS does not list $asset. Nothing was installed."
  if has sha256sum; then
    actual=$(sha256sum <"$work/$asset")
  elif has shasum; then
    actual=$(shasum -a 256 <"$work/$asset")
  else
    fail "This needs sha256sum or shasum, to check the download."
  fi
  [ "${actual%% *}" = "$expected" ] ||
    fail "$asset has the checksum ${actual%% *}, not $expected. Nothing was installed. Try again."
}

# All of it is in a function, so that a download of this script that is cut short runs nothing.
main() {
  folder=$HOME/.local/bin
  while [ $# -gt 0 ]; do
    case $1:$# in
      --from:1 | --to:1) fail "$1 needs a value." 2 ;;
      --from:*) release=${2%/} ;;
      --to:*) folder=$2 ;;
      *) fail "Usage: sh install.sh [--from URL] [--to DIR]" 2 ;;
    esac
    shift 2
  done
  # A checksum that came over plain HTTP proves nothing.
  case $release in
    '') fail "Name the release to install with --from URL." 2 ;;
    https://*) ;;
    *) printf '%s\n' "$release" | grep -Eq '^(http://(127\.0\.0\.1|localhost)(:[0-9]+)?(/|$)|file:///)' ||
      fail "--from takes an https: address, or one on this machine, not $release." 2 ;;
  esac
  pick_platform

  # Beside its destination, so that one rename replaces even a binary that is running.
  { mkdir -p -- "$folder" && folder=$(CDPATH='' cd -- "$folder" && pwd) &&
    work=$(mktemp -d "$folder/.mcp-discovery.XXXXXX"); } || fail "Cannot write to $folder. Name another folder with --to."
  trap 'rm -rf "$work"' EXIT
  trap 'exit 1' HUP INT TERM
  download SHA256SUMS
  download "$asset"
  verify
  cat >"$work/mcp-publish" <<'SCRIPT'
#!/bin/sh
exec "$(dirname "$0")/mcp-discovery" package "$@"
SCRIPT
  chmod 755 "$work/$asset" "$work/mcp-publish"
  version=$("$work/$asset" --version) || fail "$asset does not run on this machine. Nothing was installed."

  if [ "$os" = windows ]; then
    printf '@"%%~dp0mcp-discovery.exe" package %%*\r\n' >"$folder/mcp-publish.cmd"
    # Windows lets a running program be renamed, but not replaced.
    rm -f "$folder"/mcp-discovery.*.old 2>/dev/null || true
    if [ -e "$folder/mcp-discovery.exe" ]; then mv "$folder/mcp-discovery.exe" "$folder/mcp-discovery.$$.old"; fi
  fi
  mv -f "$work/$asset" "$folder/mcp-discovery$ending"
  mv -f "$work/mcp-publish" "$folder/mcp-publish"

  printf 'Installed %s in %s\n' "$version" "$folder"
  case :$PATH: in
    *:"$folder":*) echo "Next: mcp-discovery setup" ;;
    *) printf 'Add %s to your PATH. Next: mcp-discovery setup\n' "$folder" ;;
  esac
}

main "$@"
