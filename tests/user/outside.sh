#!/bin/bash
# Usage: outside.sh BUILD COMPILER TARGETS
# examples/ is a project of its own that takes Lanefold in. This builds its modules there, and links
# them with BUILD's library, which saves compiling that again. The programs must then need only
# the files that they use.
set -euo pipefail
build=$1
examples=$(realpath "$(dirname "$0")/../../examples")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

cmake -S "$examples" -B . -G Ninja -DCMAKE_C_COMPILER="$2" -DLANEFOLD_TARGETS="$3"
cmake --build . --target transpose_kernels compose_steps
cp "$build/liblanefold.so" .
for example in transpose recurrence; do
    gcc -std=c23 -I"$examples/../include" "$examples/$example/main.c" ./*.a liblanefold.so \
        -Wl,-rpath,"$folder" -o $example
done

./recurrence cpu
cp _deps/lanefold-build/liblanefold_emulator.so .
./recurrence emu64
./transpose emu32
