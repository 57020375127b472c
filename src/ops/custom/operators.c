/* Checks and plans reductions and scans with users' operators, whose code is in
 * include/lanefold/kernel/custom/. */
#include "core/arithmetic.h"
#include "core/error.h"
#include "core/options.h"
#include "ops/custom/check.h"
#include "ops/custom/pass.h"

#include <lanefold/custom.h>

#include <string.h>

enum { TOTALS_ALIGNMENT = 256 };

/* `need` is null, or what cannot do without a first item. */
static lf_status choose_first(const lf_module *operation, const void *initial, const char *need,
                              lf_custom_pass *pass) {
    const lf_custom_code *code = operation->custom;
    if (initial)
        memcpy(pass->first, initial, code->item_bytes);
    else if (code->identity)
        code->identity(pass->first);
    else if (need)
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s needs options->initial, since %s has no LF_IDENTITY",
                       need, operation->name);
    return LF_OK;
}

static size_t totals_bytes(const lf_custom_code *code, uint32_t tiles) {
    return (size_t)lf_round_up((int64_t)tiles * code->item_bytes, TOTALS_ALIGNMENT);
}

/* Each pass but the last leaves its tiles' totals in scratch, for the next to reduce. */
static lf_status reduce_in_passes(const lf_custom_runner *runner, lf_custom_pass *pass) {
    const lf_custom_code *code = runner->code;
    lf_custom_job last = pass->job, *job = &pass->job;
    size_t bytes = 0;
    for (uint32_t tiles = lf_custom_tiles(code, job->count); tiles > 1;
         tiles = lf_custom_tiles(code, tiles))
        bytes += totals_bytes(code, tiles);
    lf_scratch scratch = {};
    if (bytes > 0)
        LF_TRY(lf_scratch_get(runner->context, bytes, &scratch));
    for (char *totals = scratch.body; (last.tiles = lf_custom_tiles(code, last.count)) > 1;) {
        *job = (lf_custom_job){last.input, totals, last.count, .tiles = last.tiles};
        LF_TRY(lf_custom_run(runner, pass));
        last.input = totals;
        last.count = last.tiles;
        totals += totals_bytes(code, last.tiles);
    }
    *job = last;
    return lf_custom_run(runner, pass);
}

lf_status lf_reduce_custom(lf_context *context, lf_module *operation, const void *input,
                           void *output, int64_t count, size_t item_bytes,
                           const lf_reduce_custom_options *given) {
    lf_reduce_custom_options options;
    lf_custom_runner runner;
    LF_TRY(lf_custom_check(context, operation, LF_CUSTOM_REDUCE, count, item_bytes));
    LF_TRY(lf_options_read(given, &options, sizeof options));
    lf_custom_pass pass = {{input, output, count, .has_initial = options.initial}};
    LF_TRY(lf_custom_check_arrays(context, operation->custom, &pass.job, false));
    LF_TRY(choose_first(operation, options.initial, count ? nullptr : "an empty reduction", &pass));
    LF_TRY(lf_custom_prepare(context, operation, LF_CUSTOM_REDUCE, &runner));
    return reduce_in_passes(&runner, &pass);
}

lf_status lf_scan_custom(lf_context *context, lf_module *operation, const void *input, void *output,
                         int64_t count, size_t item_bytes, const lf_scan_custom_options *given) {
    lf_scan_custom_options options;
    lf_custom_runner runner;
    LF_TRY(lf_custom_check(context, operation, LF_CUSTOM_SCAN, count, item_bytes));
    LF_TRY(lf_options_read(given, &options, sizeof options));
    lf_custom_pass pass = {{input, output, count,
                            .tiles = lf_custom_tiles(operation->custom, count),
                            .has_initial = options.initial, .exclusive = options.exclusive}};
    LF_TRY(lf_custom_check_arrays(context, operation->custom, &pass.job, true));
    LF_TRY(choose_first(operation, options.initial,
                        options.exclusive ? "an exclusive scan" : nullptr, &pass));
    LF_TRY(lf_custom_prepare(context, operation, LF_CUSTOM_SCAN, &runner));
    LF_TRY(lf_custom_clear_board(context, item_bytes, &pass.job));
    return count > 0 ? lf_custom_run(&runner, &pass) : LF_OK;
}
