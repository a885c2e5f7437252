# Sourced by the steps that need more than Deno.

# need PROGRAM DEBIAN_PACKAGE: installs the package unless the program is there.
need() {
  command -v "$1" >/dev/null && return
  # Steps run side by side, and apt does not wait for itself.
  flock .ci/install.sh sh -ec 'apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$0" >/dev/null' "$2"
}
