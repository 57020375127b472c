#!/bin/bash
# Usage: headers.sh LIBRARY COMPILER [FLAG...]
# Each host header compiles by itself, and a program that uses them links and runs.
set -euo pipefail
library=$1
shift
cd "$(dirname "$0")/../.."
compile=("$@" -Iinclude -Wall -Wextra -Wconversion -pedantic -Werror)
shopt -s extglob
"${compile[@]}" -fsyntax-only include/*.h include/lanefold/!(kernel).h

program=$(mktemp)
trap 'rm -f "$program"' EXIT
"${compile[@]}" tests/library/program.c -x none "$library" "-Wl,-rpath,${library%/*}" -o "$program"
"$program"
