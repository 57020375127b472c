#!/bin/bash
# Usage: linkage.sh LIBRARY
# The library exports what the host headers declare and no more, and needs only the C library.
# check.h belongs to the checker's library.
set -euo pipefail
shopt -s extglob
include=$(dirname "$0")/../../include
diff --label declared --label exported -u \
    <(grep -ohP '^LF_API .*?\Klf_\w+(?=\()' "$include"/lanefold/!(check).h | sort) \
    <(nm --dynamic --defined-only --format=just-symbols "$1" | sort)

if objdump -p "$1" | grep NEEDED | grep -vE ' (libc|libm|libdl|libpthread|ld-linux[^.]*)\.so'; then
    echo "$1 needs more than the C library"
    exit 1
fi
