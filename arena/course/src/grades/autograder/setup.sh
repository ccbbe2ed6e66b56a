#!/bin/bash
# Gradescope runs this once, with a network, when it builds the autograder's image.
set -eu
cd "$(dirname "$0")"
chmod +x agon
if ! ./agon --version; then
    echo "Agon does not run on this base image. Choose a newer one in Gradescope." >&2
    exit 1
fi

install_compiler() {
    export DEBIAN_FRONTEND=noninteractive
    apt-get update || return
    if ! apt-cache show clang-19 >/dev/null 2>&1; then
        # An older Ubuntu gets it from LLVM's own packages.
        release=$(. /etc/os-release && echo "$VERSION_CODENAME")
        apt-get install -y ca-certificates curl || return
        curl -fsSL https://apt.llvm.org/llvm-snapshot.gpg.key -o /etc/apt/trusted.gpg.d/llvm.asc || return
        echo "deb https://apt.llvm.org/$release/ llvm-toolchain-$release-19 main" \
            >/etc/apt/sources.list.d/llvm.list
        apt-get update || return
    fi
    apt-get install -y --no-install-recommends clang-19 lld-19 wasi-libc \
        libc++-19-dev-wasm32 libc++abi-19-dev-wasm32 libclang-rt-19-dev-wasm32
}

# A class that writes no C must not depend on this.
install_compiler || echo "WARNING: there is no compiler, so bots in C and C++ will get no grade." >&2
