#include "backend/launch.h"

#include "core/error.h"

#include <inttypes.h>

static size_t spare_shared_bytes(const lf_processor *processor, lf_kernel kernel) {
    return (size_t)(processor->shared_bytes - kernel.static_shared_bytes);
}

static lf_status check_shared(const lf_processor *processor, const char *name, lf_kernel kernel,
                              size_t bytes) {
    if (bytes <= spare_shared_bytes(processor, kernel))
        return LF_OK;
    return LF_FAIL(LF_ERROR_UNAVAILABLE,
                   "%s needs %zu bytes of shared memory beside the %d that it declares, and %s has "
                   "%d in all",
                   name, bytes, kernel.static_shared_bytes, processor->info.name,
                   processor->shared_bytes);
}

static lf_status queue(lf_context *context, lf_kernel kernel, const lf_dispatch *dispatch,
                       const void *arguments, size_t bytes) {
    if (context->dry_run)
        return LF_OK;
    const lf_processor *processor = context->processor;
    return processor->backend->launch(processor, context->stream, kernel.handle, dispatch,
                                      arguments, bytes);
}

lf_status lf_launch_loaded(lf_context *context, const char *name, lf_kernel kernel, lf_grid grid,
                           const void *arguments, size_t bytes) {
    if (grid.blocks > INT32_MAX)
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "the input needs %" PRId64 " blocks, and a GPU launch takes 2^31 - 1",
                       grid.blocks);
    LF_TRY(check_shared(context->processor, name, kernel, (size_t)grid.shared_bytes));
    lf_dispatch dispatch = {{(uint32_t)grid.blocks, 1, 1},
                            {(uint32_t)grid.threads, 1, 1},
                            (uint32_t)grid.shared_bytes,
                            context->processor->overlaps};
    return queue(context, kernel, &dispatch, arguments, bytes);
}

lf_status lf_launch(lf_context *context, lf_module *module, int number, lf_grid grid,
                    const void *arguments, size_t bytes) {
    lf_kernel kernel;
    LF_TRY(lf_module_load(context->processor, module, number, &kernel));
    return lf_launch_loaded(context, module->kernel_names[number], kernel, grid, arguments, bytes);
}

static lf_status begin(lf_context *context, lf_module *module, const char *kernel,
                       lf_user_kernel *found) {
    LF_TRY(lf_context_begin(context));
    LF_TRY(lf_module_check(module));
    LF_REQUIRE(kernel);
    return lf_module_find(context, module, kernel, found);
}

static bool is_within(int64_t count, int64_t most) { return count >= 1 && count <= most; }

lf_status lf_module_launch(lf_context *context, lf_module *module, const char *kernel,
                           lf_blocks blocks, size_t shared_bytes, const void *arguments,
                           size_t argument_bytes) {
    lf_user_kernel found;
    LF_TRY(begin(context, module, kernel, &found));
    LF_REQUIRE(arguments);
    const lf_signature *signature = found.signature;
    if (argument_bytes != signature->argument_bytes)
        return LF_FAIL(LF_ERROR_ARGUMENT, "argument_bytes is %zu, but %s takes %u bytes",
                       argument_bytes, kernel, signature->argument_bytes);
    if (!is_within(blocks.x, INT32_MAX) || !is_within(blocks.y, UINT16_MAX) ||
        !is_within(blocks.z, UINT16_MAX))
        return LF_FAIL(LF_ERROR_ARGUMENT,
                       "blocks is %" PRId64 " by %" PRId64 " by %" PRId64
                       ", but a grid has 1 to 2^31 - 1 along x, and 1 to 65535 along y and z",
                       blocks.x, blocks.y, blocks.z);
    LF_TRY(check_shared(context->processor, kernel, found.loaded, shared_bytes));
    lf_dispatch dispatch = {{(uint32_t)blocks.x, (uint32_t)blocks.y, (uint32_t)blocks.z},
                            {signature->threads[0], signature->threads[1], signature->threads[2]},
                            (uint32_t)shared_bytes};
    return queue(context, found.loaded, &dispatch, arguments, argument_bytes);
}

lf_status lf_module_describe(lf_context *context, lf_module *module, const char *kernel,
                             lf_kernel_info *info) {
    lf_user_kernel found;
    LF_REQUIRE(info);
    if (info->size < sizeof *info)
        return LF_FAIL(LF_ERROR_ARGUMENT, "info->size is %zu; set it to the struct's sizeof",
                       info->size);
    LF_TRY(begin(context, module, kernel, &found));
    info->argument_bytes = found.signature->argument_bytes;
    info->most_shared_bytes = spare_shared_bytes(context->processor, found.loaded);
    for (int axis = 0; axis < 3; axis++)
        info->threads[axis] = (int32_t)found.signature->threads[axis];
    return LF_OK;
}

lf_status lf_zero(lf_context *context, void *memory, size_t bytes) {
    if (context->dry_run)
        return LF_OK;
    return context->processor->backend->zero(context->processor, context->stream, memory, bytes);
}
