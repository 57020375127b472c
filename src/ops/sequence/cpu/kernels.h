/* This family's vector kernels, for each width of item. */
#pragma once

#include "backend/cpu/cpu.h"
#include "ops/sequence/plan.h"

/* Results are written in order, each after its items and those of all earlier ones are read. */
typedef struct lf_differences {
    lf_line items, results;
    int64_t neighbour; /* bytes from an item to it */
    int64_t count;
} lf_differences;

typedef struct lf_sequence_kernels {
    void (*subtract)(lf_type type, const lf_differences *run);
    /* Gives the place of the first item that passes, or `count`. */
    int64_t (*find)(const lf_arc *arc, lf_line items, int64_t count);
    /* Fills `items` of a dense output from run `run` on, of which `left` items remain. */
    void (*decode)(const lf_decode_plan *plan, int64_t run, int64_t left, char *output,
                   int64_t items);
    /* Of the runs from `first` up to `end`; only the kernels as wide as the lengths have this. */
    lf_run_tally (*measure)(const lf_decode_plan *plan, int64_t first, int64_t end);
} lf_sequence_kernels;

LF_ISA_DECLARE(lf_sequence_kernels, lf_sequence_items_u8);
LF_ISA_DECLARE(lf_sequence_kernels, lf_sequence_items_u16);
LF_ISA_DECLARE(lf_sequence_kernels, lf_sequence_items_u32);
LF_ISA_DECLARE(lf_sequence_kernels, lf_sequence_items_u64);

LF_INLINE const lf_sequence_kernels *lf_sequence_kernels_for(lf_isa isa, int64_t size) {
    static const lf_sequence_kernels *const kernels[][LF_ISA_COUNT] = {
        LF_ISA_LIST(lf_sequence_items_u8), LF_ISA_LIST(lf_sequence_items_u16),
        LF_ISA_LIST(lf_sequence_items_u32), LF_ISA_LIST(lf_sequence_items_u64)};
    return kernels[lf_log2_up(size)][isa];
}
