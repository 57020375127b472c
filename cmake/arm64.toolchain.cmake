# Builds for AArch64 with Debian's cross C library, and runs tests under qemu-user.
# scripts/install arm64 provides both, and unpacks the other libraries into build/arm64/packages.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER_TARGET aarch64-linux-gnu)
set(CMAKE_EXE_LINKER_FLAGS_INIT -fuse-ld=lld)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)

cmake_path(SET packages NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../build/arm64/packages)
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES ${packages}/usr/include
  ${packages}/usr/include/aarch64-linux-gnu)
set(CMAKE_FIND_ROOT_PATH ${packages})
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_LIBRARY_PATH /usr/lib/aarch64-linux-gnu)
