# The Debian 12 packages that ./dev needs. Sourced by it.
# shellcheck shell=bash disable=SC2034,SC2154 # Variables are shared with ./dev.

# CMake looks for the unit tests' libraries whatever the target, so they are listed here.
build_packages=(
  g++ cmake ninja-build ccache pkg-config
  libgrpc++-dev libprotobuf-dev protobuf-compiler protobuf-compiler-grpc
  libcpp-httplib-dev libasio-dev prometheus-cpp-dev nlohmann-json3-dev libabsl-dev libcli11-dev
  libtomlplusplus-dev libspdlog-dev libfmt-dev zlib1g-dev libssl-dev libbrotli-dev
  libutfcpp-dev libutf8proc-dev libboost-url1.81-dev libsqlite3-dev libsqlitecpp-dev
  libgtest-dev libgmock-dev librapidcheck-dev
)
test_packages=(python3-pytest python3-pytest-xdist python3-grpcio python3-protobuf prometheus less
  groff-base chromium chromium-driver python3-selenium python3-jsonschema openssl libfaketime systemd
  nginx-light grpc-proto jq curl git python3-hatchling)
lab_packages=(slurmctld slurmd slurm-client slurmdbd munge mariadb-server iproute2 snakemake)
deb_packages=(dpkg-dev)
system_packages=(rpm debootstrap debian-archive-keyring)
sanitizer_packages=(clang lld libclang-rt-14-dev llvm-14)
bench_packages=(wrk nghttp2-client time)
lint_packages=(git curl clang-format clang-tidy shellcheck python3-pyflakes mypy)

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    say "there is no sudo here; as root, run: $*"
    return 1
  fi
}

need_packages() {
  local package missing=()
  if ! command -v dpkg-query >/dev/null; then
    say "this is not Debian; assuming that its counterparts of these are installed: $*"
    return
  fi
  for package; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "installing ${missing[*]}"
  as_root "$root/scripts/install-packages" "${missing[@]}"
}
