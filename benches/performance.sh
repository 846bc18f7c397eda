#!/usr/bin/env bash
# Installs the peer libraries on Debian and prints docs/performance.md: benches/performance.sh [STUDY...]
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(time python3-venv r-bioc-limma r-cran-posterior r-cran-truncnorm)
if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
    sudo=
    [ "$(id -u)" = 0 ] || sudo=sudo
    $sudo apt-get update -qq >&2
    $sudo apt-get install -y -qq --no-install-recommends "${packages[@]}" >&2
fi
python3 -m venv target/peers
target/peers/bin/pip install --quiet --requirement benches/peers/requirements.txt >&2

cargo build --quiet --release --workspace --bins
PATH="$PWD/target/peers/bin:$PATH" target/release/performance "$@"
