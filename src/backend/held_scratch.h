/* Scratch for an operation that is made of others, each of which asks for scratch of its own. */
#pragma once

#include "backend/scratch.h"

typedef struct lf_held_scratch {
    void *memory; /* aligned to 256 bytes, with any contents */
    lf_scratch_block *block;
    lf_scratch_pool outer;
} lf_held_scratch;

/* Takes the place of the call's lf_scratch_get. Until it is let go, which must follow a success,
 * lf_scratch_get draws on a second pool, which the held block keeps from call to call. */
lf_status lf_scratch_hold(lf_context *context, size_t bytes, lf_held_scratch *held);
void lf_scratch_let_go(lf_context *context, const lf_held_scratch *held);
