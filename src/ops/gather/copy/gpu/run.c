/* Plans and queues a batched copy. */
#include "backend/launch.h"
#include "core/arithmetic.h"
#include "core/error.h"
#include "ops/gather/copy/gpu/arguments.h"

#include <inttypes.h>

static lf_module module = {"copy_ranges_u32", (const char *const[]){"copy_tiles", "copy_shares"}};

static int64_t count_row_words(const lf_copy_plan *plan) {
    if (plan->input.stride == plan->row_bytes && plan->output.stride == plan->row_bytes)
        return 0;
    uint64_t steps = (uintptr_t)plan->output.data | (uint64_t)plan->output.stride | LF_WORD_BYTES;
    return lf_divide_up(plan->row_bytes + LF_WORD_BYTES - (int64_t)(steps & -steps), LF_WORD_BYTES);
}

lf_status lf_copy_gpu(lf_context *context, const lf_copy_plan *plan) {
    int64_t busy = lf_busy_blocks(context->processor);
    int64_t tile = LF_MINIMUM(lf_divide_up(plan->ranges, busy), LF_BLOCK);
    int64_t tiles = lf_divide_up(plan->ranges, tile);
    if (tiles >> LF_QUEUE_SHIFT)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "there are %" PRId64 " ranges, and a GPU takes under 2^36", plan->ranges);
    lf_copy_arguments job = {*plan, count_row_words(plan), (uint32_t)tile};
    /* Ranges that do not overlap fill the output at most. */
    int64_t words = plan->output.rows *
                    (job.row_words ? job.row_words * LF_WORD_BYTES : plan->row_bytes) /
                    LF_WORD_BYTES;
    int64_t blocks = LF_MINIMUM(lf_divide_up(words, LF_COPY_BLOCK_WORDS), busy * LF_COPY_WAVES);
    int64_t most = LF_MINIMUM(LF_MAXIMUM(words / busy / LF_COPY_PARTS, LF_COPY_BLOCK_WORDS),
                              LF_COPY_MOST_WORDS);
    job.most_words = (uint32_t)(blocks > 1 ? most : LF_BLOCK * (LF_COPY_BLOCK_WORDS + 2));
    lf_scratch scratch;
    LF_TRY(lf_context_fault_word(context, &job.fault));
    LF_TRY(lf_scratch_get(context, (size_t)tiles * sizeof *job.queue, &scratch));
    job.queue = scratch.body;
    job.header = scratch.header;
    LF_TRY(
        lf_launch(context, &module, LF_COPY_TILES, (lf_grid){tiles, LF_BLOCK}, &job, sizeof job));
    if (blocks <= 1)
        return LF_OK;
    return lf_launch(context, &module, LF_COPY_SHARES, (lf_grid){blocks, LF_BLOCK}, &job,
                     sizeof job);
}
