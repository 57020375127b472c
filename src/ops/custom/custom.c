/* Checks and plans reductions and scans with users' operators, whose code is in
 * include/lanefold/kernel/custom/. */
#include "backend/fault.h"
#include "core/arithmetic.h"
#include "core/error.h"
#include "core/options.h"
#include "ops/common/gpu/tuning.h"
#include "ops/custom/pass.h"

#include <lanefold/custom.h>

#include <inttypes.h>
#include <string.h>

enum { TOTALS_ALIGNMENT = 256 };

static lf_status check_operation(lf_context *context, const lf_module *operation, int64_t count,
                                 size_t item_bytes) {
    LF_TRY(lf_context_begin(context));
    LF_REQUIRE(operation);
    LF_TRY(lf_module_check(operation));
    const lf_custom_code *code = operation->custom;
    if (!code)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "module %s has no operator; build it with lanefold_add_operator",
                       operation->name);
    if (item_bytes != code->item_bytes)
        return LF_FAIL(LF_ERROR_TYPE, "item_bytes is %zu, but the items of %s have %u", item_bytes,
                       operation->name, code->item_bytes);
    int64_t most = (int64_t)INT32_MAX * code->tile_items;
    if (count < 0 || count > most)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "count is %" PRId64 ", but %s takes 0 to %" PRId64 " items", count,
                       operation->name, most);
    return LF_OK;
}

static lf_status view_items(const lf_context *context, const lf_custom_code *code,
                            const void *items, int64_t count, const char *name, lf_view *view) {
    if (count > 0 && !items)
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s is null", name);
    if (count > 0 && (uintptr_t)items % code->item_alignment != 0)
        return LF_FAIL(LF_ERROR_ARGUMENT, "%s (%p) is not aligned to its item's %u bytes", name,
                       items, code->item_alignment);
    lf_tensor bytes = {(void *)items, context->processor->device, 1, LF_U8,
                       &(int64_t){count * code->item_bytes}};
    return lf_context_view(context, &bytes, name, view);
}

static lf_status check_arrays(const lf_context *context, const lf_custom_code *code,
                              const lf_custom_job *job, bool scans) {
    lf_view input, output;
    LF_TRY(view_items(context, code, job->input, job->count, "input", &input));
    LF_TRY(view_items(context, code, job->output, scans ? job->count : 1, "output", &output));
    return scans && job->input == job->output ? LF_OK : lf_view_check_apart(&output, &input);
}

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

static uint32_t count_tiles(const lf_custom_code *code, int64_t count) {
    return (uint32_t)LF_MAXIMUM(lf_divide_up(count, code->tile_items), 1);
}

static size_t totals_bytes(const lf_custom_code *code, uint32_t tiles) {
    return (size_t)lf_round_up((int64_t)tiles * code->item_bytes, TOTALS_ALIGNMENT);
}

/* Each pass but the last leaves its tiles' totals in scratch, for the next to reduce. */
static lf_status reduce_in_passes(const lf_custom_runner *runner, lf_custom_pass *pass) {
    const lf_custom_code *code = runner->code;
    lf_custom_job last = pass->job, *job = &pass->job;
    size_t bytes = 0;
    for (uint32_t tiles = count_tiles(code, job->count); tiles > 1;
         tiles = count_tiles(code, tiles))
        bytes += totals_bytes(code, tiles);
    lf_scratch scratch = {};
    if (bytes > 0)
        LF_TRY(lf_scratch_get(runner->context, bytes, &scratch));
    for (char *totals = scratch.body; (last.tiles = count_tiles(code, last.count)) > 1;) {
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
    LF_TRY(check_operation(context, operation, count, item_bytes));
    LF_TRY(lf_options_read(given, &options, sizeof options));
    lf_custom_pass pass = {{input, output, count, .has_initial = options.initial}};
    LF_TRY(check_arrays(context, operation->custom, &pass.job, false));
    LF_TRY(choose_first(operation, options.initial, count ? nullptr : "an empty reduction", &pass));
    LF_TRY(lf_custom_prepare(context, operation, false, &runner));
    return reduce_in_passes(&runner, &pass);
}

static lf_status prepare_board(lf_context *context, size_t item_bytes, lf_custom_job *job) {
    size_t bytes = lf_board_place(job->tiles, item_bytes, LF_BOARD_LEVELS, 0) * sizeof *job->board;
    lf_scratch scratch;
    LF_TRY(lf_context_fault_word(context, &job->fault));
    LF_TRY(lf_scratch_get(context, bytes, &scratch));
    job->board = scratch.body;
    job->timeout = lf_fault_word(LF_FAULT_DEADLINE, 0);
    job->seconds = LF_DEADLINE_SECONDS;
    job->ahead = (uint32_t)context->processor->info.units * LF_AHEAD_BYTES;
    return lf_zero(context, job->board, bytes);
}

lf_status lf_scan_custom(lf_context *context, lf_module *operation, const void *input, void *output,
                         int64_t count, size_t item_bytes, const lf_scan_custom_options *given) {
    lf_scan_custom_options options;
    lf_custom_runner runner;
    LF_TRY(check_operation(context, operation, count, item_bytes));
    LF_TRY(lf_options_read(given, &options, sizeof options));
    lf_custom_pass pass = {{input, output, count, .tiles = count_tiles(operation->custom, count),
                            .has_initial = options.initial, .exclusive = options.exclusive}};
    LF_TRY(check_arrays(context, operation->custom, &pass.job, true));
    LF_TRY(choose_first(operation, options.initial,
                        options.exclusive ? "an exclusive scan" : nullptr, &pass));
    LF_TRY(lf_custom_prepare(context, operation, true, &runner));
    if (pass.job.tiles > 1)
        LF_TRY(prepare_board(context, item_bytes, &pass.job));
    return count > 0 ? lf_custom_run(&runner, &pass) : LF_OK;
}
