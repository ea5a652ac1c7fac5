# shellcheck shell=bash
# Shared by the scripts beside it. Leaves the working directory at the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Installs those of the Debian packages that are missing.
need_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "Not a Debian system; assuming that the equivalents of these are installed: $*" >&2
    return
  fi
  local missing=() package sudo=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}"
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
  need_packages g++ cmake ninja-build ccache pkgconf libabsl-dev libcli11-dev libcpp-httplib-dev \
    libcpprest-dev libgoogle-glog-dev libgrpc++-dev libprotobuf-dev libssl-dev libyaml-cpp-dev \
    nlohmann-json3-dev protobuf-compiler protobuf-compiler-grpc zlib1g-dev libbrotli-dev
  cmake -S . -B "$1" -G Ninja --log-level=WARNING "${@:2}" >/dev/null
}

configure_with_tests() {
  need_packages libgtest-dev libgmock-dev openssl
  configure "$1" -DBUILD_TESTING=ON -DWARNINGS_AS_ERRORS=ON "${@:2}"
}

# compile FOLDER [TARGET...]
compile() {
  cmake --build "$1" --parallel "$(nproc)" --target "${@:2}" -- -k 0
}

# A check that cannot run: a notice on a desk, a failure in CI.
skip() {
  echo "SKIPPED: $*" >&2
  [[ -z ${CI:-} ]] || exit 1
}

# True if Go is there and new enough for tests/e2e.
have_go() {
  command -v go >/dev/null && (cd tests/e2e && go list -m >/dev/null 2>&1)
}
