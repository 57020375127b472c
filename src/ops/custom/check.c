#include "ops/custom/check.h"

#include "core/error.h"

#include <inttypes.h>

lf_status lf_custom_check(lf_context *context, const lf_module *operation, lf_custom_step step,
                          int64_t count, size_t item_bytes) {
    LF_TRY(lf_context_begin(context));
    LF_REQUIRE(operation);
    LF_TRY(lf_module_check(operation));
    const lf_custom_code *code = operation->custom;
    const char *kind = step == LF_CUSTOM_SORT     ? "comparison"
                       : step == LF_CUSTOM_SELECT ? "predicate"
                                                  : "operator";
    if (!code || !code->steps[step])
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "module %s has no %s; build a file that includes custom/%s.h with "
                       "lanefold_add_operator",
                       operation->name, kind, kind);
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

lf_status lf_custom_check_arrays(const lf_context *context, const lf_custom_code *code,
                                 const lf_custom_job *job, bool whole) {
    lf_view input, output;
    LF_TRY(view_items(context, code, job->input, job->count, "input", &input));
    LF_TRY(view_items(context, code, job->output, whole ? job->count : 1, "output", &output));
    return whole && job->input == job->output ? LF_OK : lf_view_check_apart(&output, &input);
}

lf_status lf_custom_check_selected(const lf_context *context, const lf_custom_code *code,
                                   const lf_custom_job *job) {
    lf_view selected, items;
    lf_tensor one = {job->selected, context->processor->device, 0, LF_I64};
    LF_TRY(lf_context_view(context, &one, "selected", &selected));
    LF_TRY(view_items(context, code, job->input, job->count, "input", &items));
    LF_TRY(lf_view_check_apart(&selected, &items));
    LF_TRY(view_items(context, code, job->output, job->count, "output", &items));
    return lf_view_check_apart(&selected, &items);
}
