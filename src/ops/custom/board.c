/* The host's part of include/lanefold/kernel/custom/board.h. */
#include "backend/fault.h"
#include "core/error.h"
#include "ops/common/gpu/tuning.h"
#include "ops/custom/pass.h"

lf_status lf_custom_clear_board(lf_context *context, size_t total_bytes, lf_custom_job *job) {
    if (job->tiles == 1)
        return LF_OK;
    size_t bytes = lf_board_place(job->tiles, total_bytes, LF_BOARD_LEVELS, 0) * sizeof *job->board;
    lf_scratch scratch;
    LF_TRY(lf_context_fault_word(context, &job->fault));
    LF_TRY(lf_scratch_get(context, bytes, &scratch));
    job->board = scratch.body;
    job->timeout = lf_fault_word(LF_FAULT_DEADLINE, 0);
    job->seconds = LF_DEADLINE_SECONDS;
    job->ahead = (uint32_t)context->processor->info.units * LF_AHEAD_BYTES;
    return lf_zero(context, job->board, bytes);
}
