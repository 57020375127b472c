/* What the CPU's maps compile for each instruction set. */
#pragma once

#include "backend/cpu/cpu.h"

typedef struct lf_map_kernels {
    /* Between packed items that start at a whole byte, and items with a byte each. The packed side
     * is not touched past its last item, not even in the same byte. */
    void (*unpack)(uint8_t *to, const char *from, int32_t count, uint32_t bits);
    void (*pack)(char *to, const uint8_t *from, int32_t count, uint32_t bits);
    /* The random words at the indices first, first + step, and so on. */
    void (*draw)(uint32_t *to, int32_t count, uint64_t key, uint64_t first, int64_t step);
} lf_map_kernels;

const lf_map_kernels *lf_map_kernels_for(lf_isa isa);
