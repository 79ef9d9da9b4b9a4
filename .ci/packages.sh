# shellcheck shell=bash
# Installs what ./dev needs: with apt where that can, and otherwise into a conda-forge environment in the checkout.

declare -A apt_packages=(
  [build]='g++ cmake ninja-build libboost-dev libboost-filesystem-dev libcli11-dev libeigen3-dev libfccp-dev libfmt-dev
    libhwy-dev liblz4-dev libprotozero-dev libsimdjson-dev libsqlite3-dev libtbb-dev libtomlplusplus-dev libuchardet-dev
    libpugixml-dev libutf8proc-dev libzip-dev libzstd-dev rapidjson-dev zlib1g-dev'
  [python]='pybind11-dev python3-dev python3-numpy'
  [test]='doctest-dev librapidcheck-dev libbenchmark-dev git groff-base python3-jsonschema python3-matplotlib
    python3-pandas zsh'
  # ESLint only recommends the last four, and cannot print its findings without them.
  [lint]='clang-format-19 clang-tidy-19 flake8 git mypy shellcheck node-typescript eslint node-chalk node-js-yaml
    node-strip-ansi node-text-table'
  [sanitize]='clang-19 libclang-rt-19-dev llvm-19'
  [package]='dpkg-dev file'
  # The tests that need these are skipped without them.
  [optional]='chromium hipcc libamdhip64-dev rocm-device-libs'
)
declare -A conda_packages=(
  [build]='gxx=13 cmake ninja git libboost-devel=1.84 cli11 eigen fmt libhwy libiconv libsqlite
    libutf8proc libzip lz4-c pugixml rapidjson simdjson tbb-devel tomlplusplus uchardet zlib zstd'
  [python]='numpy pybind11 python'
  [test]='doctest rapidcheck benchmark groff jsonschema matplotlib-base pandas zsh'
  [lint]='clang-format=19 clang-tools=19 eslint flake8 mypy shellcheck typescript'
  [sanitize]='clangxx=19 compiler-rt=19'
)
conda_folder=$PWD/.cache/conda

# Fails, having installed nothing, where apt is absent, lacks a package or has too old a CMake, or where root is not to be had.
install_with_apt() {
  local package missing=() as_root=()
  command -v apt-get >/dev/null || return 1
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo -n)
  "${as_root[@]}" true 2>/dev/null || return 1
  "${as_root[@]}" apt-get update -qq || echo "Going on with the package lists as they are." >&2
  apt-get satisfy --simulate --no-install-recommends 'cmake (>= 3.25)' "${missing[@]}" &>/dev/null || return 1
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2 || exit
}

install_with_conda() {
  local tool verb=install
  if [[ ! -f $conda_folder/installed ]] || grep -qFxvf "$conda_folder/installed" <(printf '%s\n' "$@"); then
    if ! tool=$(type -P micromamba || type -P mamba || type -P conda); then
      echo "Packages are missing, and apt cannot install them here. Put micromamba, mamba or conda on PATH and run this" \
        "again; micromamba is one file and needs no root: https://mamba.readthedocs.io. Where sudo asks for a" \
        "password, 'sudo -v' first lets apt be used." >&2
      exit 1
    fi
    # A build folder remembers the compiler and the libraries that it found before.
    [[ -d $conda_folder/conda-meta ]] || { verb=create && rm -f build*/CMakeCache.txt; }
    "$tool" "$verb" --yes --prefix "$conda_folder" --override-channels --channel conda-forge "$@" >&2
    printf '%s\n' "$@" >>"$conda_folder/installed"
  fi
  export PATH=$conda_folder/bin:$PATH CXX=$conda_folder/bin/g++ CMAKE_PREFIX_PATH=$conda_folder
  # The libraries may need a newer C++ runtime than the compiler's own copy, and the environment has it.
  export LDFLAGS="-L$conda_folder/lib"
}

# Takes the names of groups. A checkout that has the conda environment keeps to it.
need() {
  local group from_apt=() from_conda=() route=${PORTENT_PACKAGES:-any}
  for group in "$@"; do
    read -rd '' -a from_apt <<<"${from_apt[*]} ${apt_packages[$group]}" || true
    read -rd '' -a from_conda <<<"${from_conda[*]} ${conda_packages[$group]:-}" || true
  done
  [[ $route != none ]] || return 0
  if [[ $route == conda || -d $conda_folder ]] || ! install_with_apt "${from_apt[@]}"; then
    install_with_conda "${from_conda[@]}"
  fi
}
