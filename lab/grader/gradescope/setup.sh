#!/usr/bin/env bash
# Gradescope runs this once, as root, to build its image. Its base images have an older GCC and CMake than the grader
# needs, so those and the libraries come from conda-forge.
set -euo pipefail
cd "$(dirname "$0")"

work=$(mktemp -d)
if [[ ! -x /opt/conda/bin/conda ]]; then
  bash bmplab/scripts/packages.sh curl ca-certificates
  curl -fsSL -o "$work/miniforge.sh" \
    "https://github.com/conda-forge/miniforge/releases/latest/download/Miniforge3-Linux-$(uname -m).sh"
  bash "$work/miniforge.sh" -b -p /opt/conda
fi
/opt/conda/bin/conda env create -q -p /opt/bmplab -f bmplab/environment.yml

in_environment() { /opt/conda/bin/conda run --no-capture-output -p /opt/bmplab "$@"; }
in_environment cmake -S bmplab -B "$work/build" -G Ninja --log-level=NOTICE -DBMPLAB_CUDA=OFF
in_environment cmake --build "$work/build" --target bmplab-grade -j 2
in_environment cmake --install "$work/build" --prefix /usr/local --component grader >/dev/null
rm -rf "$work"
