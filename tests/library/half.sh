#!/bin/bash
# Usage: half.sh LIBRARY COMPILER [FLAG...]
# Builds half.c with that compiler, and runs it.
set -euo pipefail
folder=$(dirname "$1")
shift
here=$(dirname "$0")
program=$(mktemp)
trap 'rm -f "$program"' EXIT
"$@" -O2 "-I$here/../../include" "$here/half.c" "-L$folder" -llanefold -o "$program"
LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "$program"
