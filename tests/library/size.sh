#!/bin/bash
# Usage: size.sh LIBRARY BYTES
set -euo pipefail
bytes=$(stat --dereference --format=%s "$1")
echo "$1 has $bytes bytes, and its budget is $2"
((bytes < $2))
