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
  need_packages g++ cmake ninja-build ccache pkgconf libabsl-dev libboost-dev libcli11-dev \
    libcpp-httplib-dev libcpprest-dev libgoogle-glog-dev libgrpc++-dev libprotobuf-dev \
    libssl-dev libyaml-cpp-dev nlohmann-json3-dev protobuf-compiler protobuf-compiler-grpc \
    zlib1g-dev libbrotli-dev libcivetweb-dev prometheus-cpp-dev libre2-dev libinih-dev \
    libutfcpp-dev tzdata
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
  need_build_packages
  cmake -S . -B "$1" -G Ninja --log-level=WARNING ${CI:+-DWARNINGS_AS_ERRORS=ON} "${@:2}" >/dev/null
}

need_test_packages() {
  need_packages libgtest-dev libgmock-dev openssl
}

configure_with_tests() {
  need_test_packages
  configure "$1" -DBUILD_TESTING=ON "${@:2}"
}

# llvm has the symbolizer, which names the functions in a finding.
need_sanitizer_packages() {
  need_packages clang-19 libclang-rt-19-dev lld-19 llvm-19
}

# configure_sanitized FOLDER SANITIZERS. Clang instruments in about half of GCC's time.
configure_sanitized() {
  need_sanitizer_packages
  configure_with_tests "$1" -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 \
    -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld -DCMAKE_BUILD_TYPE=None -DSANITIZE="$2"
}

# compile FOLDER [TARGET...]
compile() {
  # Compilers and clang-tidy run faster with their heaps on huge pages.
  GLIBC_TUNABLES=glibc.malloc.hugetlb=1 cmake --build "$1" --parallel "$(nproc)" --target "${@:2}" -- -k 0
}

# stage NAME COMMAND...: runs it, and says how long it took. .ci/run sets STAGES_FILE, and repeats
# these at its end.
stage() {
  local began=$SECONDS status=0 outcome=passed
  "${@:2}" || { status=$? && outcome=FAILED; }
  printf '%3d:%02d  %s %s\n' $(((SECONDS - began) / 60)) $(((SECONDS - began) % 60)) "$1" "$outcome" |
    tee -a "${STAGES_FILE:-/dev/null}"
  return "$status"
}

# behind NAME COMMAND...: starts a stage that mostly takes the CPU that others leave. Needs start_work.
behind() {
  # In a process group of its own, so that all of it ends with this script.
  set -m
  stage "$1" nice -n 10 "${@:2}" >"$work/behind-${#children[@]}.log" 2>&1 </dev/null &
  stages_behind+=("$! $work/behind-${#children[@]}.log")
  children+=("-$!")
  set +m
}

# Waits for the earliest of those stages, shows its output, and fails if it did.
await_behind() {
  local status=0 pid log
  read -r pid log <<<"${stages_behind[0]}"
  stages_behind=("${stages_behind[@]:1}")
  wait "$pid" || status=$?
  cat "$log"
  return "$status"
}

# Says what is not being checked. scripts/test sets SKIPPED_FILE, and repeats these at its end.
note_skipped() {
  echo "SKIPPED: $*" | tee -a "${SKIPPED_FILE:-/dev/null}" >&2
}

# A check that lacks a tool: a notice on a desk, a failure in CI.
skip() {
  note_skipped "$@"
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
  trap 'kill -- "${children[@]}" 2>/dev/null || true; wait; rm -rf "$work"' EXIT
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

# generate_go_messages MODULE: writes the protocol's Go types into MODULE/pb.
generate_go_messages() {
  local schemas=(protos/externalgrpc.proto protos/kubernetes.proto) schema packages=()
  # The tests' autoscaler has upstream's messages for the expander.
  [[ $1 != tests/bench ]] || schemas+=(protos/expander.proto)
  for schema in "${schemas[@]}"; do
    packages+=("--go_opt=M$schema=./pb")
  done
  protoc --plugin=protoc-gen-go="$(go -C "$1" tool -n protoc-gen-go)" \
    --go_out="$1" "${packages[@]}" "${schemas[@]}"
}

# go_autoscaler COMMAND [ARGUMENT...]: runs a Go command on the tests' autoscaler. It holds most of
# Kubernetes, which compiles much faster unoptimised and with rare garbage collections, and once if
# every command has these flags.
go_autoscaler() (
  # One at a time, since each writes the messages anew.
  flock 9
  generate_go_messages tests/autoscaler
  GOGC=1600 GOMEMLIMIT=2GiB CGO_ENABLED=0 \
    go -C tests/autoscaler "$1" -gcflags='all=-N -l -dwarf=false' "${@:2}"
) 9<tests/autoscaler/.
