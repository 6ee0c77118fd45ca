# shellcheck shell=bash
# Installs Debian packages that are missing. Sourced by the other scripts.

say() { printf 'tonewise: %s\n' "$*" >&2; }

die() {
  say "$*"
  exit 1
}

as_root() { if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi; }

is_debian_12() { grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release; }

has_conda_libraries() { [ -n "${CONDA_PREFIX:-}" ] && [ -d "$CONDA_PREFIX/include/yaml-cpp" ]; }

# Everywhere else the scripts use what is there, and needs.sh lists what is not.
installs_packages() { is_debian_12 && ! has_conda_libraries && [ "${TONEWISE_INSTALL:-1}" != 0 ]; }

install_packages() {
  installs_packages || return 0
  local installed package missing=()
  installed=$(dpkg-query -W -f '${db:Status-Abbrev}${Package}\n' "$@" 2>/dev/null || true)
  for package in "$@"; do
    grep -qxF "ii $package" <<<"$installed" || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" -eq 0 ] || command -v sudo >/dev/null ||
    die "these Debian packages are missing, and there is no sudo to install them: ${missing[*]}. Without root, use environment.yml (see docs/building.md)"
  say "installing Debian packages: ${missing[*]}"
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Runs a command with its output in a log, and shows the log's end if it fails.
logged() {
  local log=$1
  shift
  "$@" >>"$log" 2>&1 </dev/null && return 0
  tail -n 40 "$log" >&2
  say "'$1' failed; its whole output is in $log"
  return 1
}
