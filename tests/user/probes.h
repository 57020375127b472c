/* What tests/user/modules.c shares with its kernels. */
#pragma once

#include <stdint.h>

enum { DECLARED_WORDS = 1024, HEAVY_THREADS = 1024, HEAVY_WORDS = 96 };

typedef struct probe {
    uint32_t *words;
    uint32_t count;
} probe;
