#!/usr/bin/env bash
# Prints docs/validation.md: benches/validation.sh [--data DIRECTORY] [STUDY...]
set -euo pipefail
cargo run --quiet --release --manifest-path "$(dirname "$0")/Cargo.toml" --bin validation -- "$@"
