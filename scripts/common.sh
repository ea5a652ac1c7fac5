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

need_build_packages() {
  need_packages g++ cmake ninja-build ccache pkgconf libabsl-dev libcli11-dev libcpp-httplib-dev \
    libcpprest-dev libgoogle-glog-dev libgrpc++-dev libprotobuf-dev libssl-dev libyaml-cpp-dev \
    nlohmann-json3-dev protobuf-compiler protobuf-compiler-grpc zlib1g-dev libbrotli-dev \
    libcivetweb-dev prometheus-cpp-dev
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
  need_build_packages
  cmake -S . -B "$1" -G Ninja --log-level=WARNING "${@:2}" >/dev/null
}

configure_with_tests() {
  need_packages libgtest-dev libgmock-dev openssl
  configure "$1" -DBUILD_TESTING=ON "${@:2}"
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

# Makes the folder $work. At exit it goes, with every process in $children.
start_work() {
  work=$(mktemp -d)
  children=()
  trap 'kill "${children[@]}" 2>/dev/null || true; wait; rm -rf "$work"' EXIT
}

# start_logged NAME COMMAND...: runs it in the background, with its output in $work/NAME.log.
start_logged() {
  : >"$work/$1.log"
  "${@:2}" >"$work/$1.log" 2>&1 &
  children+=($!)
}

# Prints the loopback address that the program of that name announces.
address_of() {
  for _ in {1..600}; do
    grep -oE -m1 ' on (http://)?127.0.0.1:[0-9]+' "$work/$1.log" | cut -c5- | grep . && return
    sleep 0.1
  done
  cat "$work/$1.log" >&2
  return 1
}

# The benchmark's Go types for the protocol.
generate_go_messages() {
  local schemas=(protos/externalgrpc.proto protos/kubernetes.proto) schema packages=()
  for schema in "${schemas[@]}"; do
    packages+=("--go_opt=M$schema=./pb")
  done
  protoc --plugin=protoc-gen-go="$(go -C tests/bench tool -n protoc-gen-go)" \
    --go_out=tests/bench "${packages[@]}" "${schemas[@]}"
}

# build_from_autoscaler PIN NAME TAG PACKAGE VARIABLE: builds a program of the autoscaler's module
# and prints its path. If the module proxy refuses the module, it says so and prints nothing.
build_from_autoscaler() {
  local module=k8s.io/autoscaler/cluster-autoscaler version folder
  version=$(basename "$(dirname "$1")")
  folder=$PWD/build/autoscalers/$version
  if [[ ! $folder/$2-$version -nt $1 ]]; then
    mkdir -p "$folder"
    cp "$1" "$folder"
    if ! go -C "$folder" mod download $module 2>"$folder/log"; then
      echo "SKIPPED: $2 $version: $(head -n1 "$folder/log")" >&2
      echo "  Name your own build in $5." >&2
      return 0
    fi
    CGO_ENABLED=0 go -C "$folder" build -mod=mod -tags "$3" -o "$2-$version" "$module$4" >&2 || return
  fi
  echo "$folder/$2-$version"
}
