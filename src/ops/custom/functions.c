/* Checks and plans sorts and selections with users' functions, whose code is in
 * include/lanefold/kernel/custom/. */
#include "core/arithmetic.h"
#include "core/error.h"
#include "core/options.h"
#include "ops/custom/check.h"
#include "ops/custom/pass.h"

#include <lanefold/custom.h>

#include <string.h>

/* With more tiles than this for each unit, a launch of their searches is quicker than one in each.
 */
enum { SEARCHING_TILES = 4 };

/* `pass` has its arrays and count. */
static lf_status begin(lf_context *context, const lf_module *operation, lf_custom_step step,
                       size_t item_bytes, const lf_custom_function_options *given,
                       lf_custom_pass *pass) {
    lf_custom_function_options options;
    LF_TRY(lf_custom_check(context, operation, step, pass->job.count, item_bytes));
    LF_TRY(lf_options_read(given, &options, sizeof options));
    const lf_custom_code *code = operation->custom;
    if (options.context_bytes != code->context_bytes)
        return LF_FAIL(LF_ERROR_TYPE, "options->context_bytes is %zu, but %s takes %u",
                       options.context_bytes, operation->name, code->context_bytes);
    if (options.context_bytes > 0) {
        if (!options.context)
            return LF_FAIL(LF_ERROR_ARGUMENT, "options->context is null");
        memcpy(pass->first, options.context, options.context_bytes);
    }
    pass->job.tiles = lf_custom_tiles(code, pass->job.count);
    return lf_custom_check_arrays(context, code, &pass->job, true);
}

/* The passes go to and fro between the output and a spare array, and end in the output. */
lf_status lf_sort_custom(lf_context *context, lf_module *operation, const void *input, void *output,
                         int64_t count, size_t item_bytes,
                         const lf_custom_function_options *options) {
    lf_custom_pass pass = {{input, output, count}};
    lf_custom_job *job = &pass.job;
    lf_custom_runner sort, split, merge;
    LF_TRY(begin(context, operation, LF_CUSTOM_SORT, item_bytes, options, &pass));
    LF_TRY(lf_custom_prepare(context, operation, LF_CUSTOM_SORT, &sort));
    if (job->tiles == 1)
        return count > 0 ? lf_custom_run(&sort, &pass) : LF_OK;

    LF_TRY(lf_custom_prepare(context, operation, LF_CUSTOM_SPLIT, &split));
    LF_TRY(lf_custom_prepare(context, operation, LF_CUSTOM_MERGE, &merge));
    size_t bytes = (size_t)lf_round_up(count * (int64_t)item_bytes, sizeof *job->board);
    lf_scratch scratch;
    LF_TRY(lf_scratch_get(context, bytes + job->tiles * sizeof *job->board, &scratch));
    if (!lf_context_is_cpu(context) &&
        job->tiles > (int64_t)SEARCHING_TILES * context->processor->info.units)
        job->board = (uint64_t *)((char *)scratch.body + bytes);

    uint32_t levels = (uint32_t)lf_log2_up(job->tiles);
    void *arrays[] = {output, scratch.body};
    job->output = arrays[levels % 2];
    LF_TRY(lf_custom_run(&sort, &pass));
    for (; job->level < levels; job->level++) {
        job->input = job->output;
        job->output = arrays[(levels - job->level - 1) % 2];
        if (job->board)
            LF_TRY(lf_custom_run(&split, &pass));
        LF_TRY(lf_custom_run(&merge, &pass));
    }
    return LF_OK;
}

lf_status lf_select_custom(lf_context *context, lf_module *operation, const void *input,
                           void *output, int64_t *selected, int64_t count, size_t item_bytes,
                           const lf_custom_function_options *options) {
    lf_custom_pass pass = {{input, output, count, .selected = selected}};
    lf_custom_runner runner;
    LF_TRY(begin(context, operation, LF_CUSTOM_SELECT, item_bytes, options, &pass));
    LF_REQUIRE(selected);
    LF_TRY(lf_custom_check_selected(context, operation->custom, &pass.job));
    LF_TRY(lf_custom_prepare(context, operation, LF_CUSTOM_SELECT, &runner));
    LF_TRY(lf_custom_clear_board(context, sizeof *selected, &pass.job));
    return lf_custom_run(&runner, &pass);
}
