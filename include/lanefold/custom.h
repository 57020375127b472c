/* Reductions, scans, sorts and selections with your own item type and function, on any context.
 * `operation` is a module made by CMake's lanefold_add_operator. docs/kernels.md defines the
 * results, which are the same on every device.
 *
 * `input` and `output` are dense arrays on the context's device, aligned for the item's type.
 * `item_bytes` is the caller's sizeof that type, and must be the operator's. */
#ifndef LANEFOLD_CUSTOM_H
#define LANEFOLD_CUSTOM_H

#include "module.h"

typedef struct lf_reduce_custom_options {
    size_t size;         /* sizeof(lf_reduce_custom_options) */
    const void *initial; /* one item, in host memory, that comes before the input */
} lf_reduce_custom_options;

/* Writes one item. An empty input gives the initial value, or else the operator's LF_IDENTITY. */
LF_API lf_status lf_reduce_custom(lf_context *context, lf_module *operation, const void *input,
                                  void *output, int64_t count, size_t item_bytes,
                                  const lf_reduce_custom_options *options);

typedef struct lf_scan_custom_options {
    size_t size;         /* sizeof(lf_scan_custom_options) */
    const void *initial; /* one item, in host memory, that comes before the input */
    /* An output leaves out the item at its own index. The first is then the initial value, or else
     * the operator's LF_IDENTITY. */
    bool exclusive;
} lf_scan_custom_options;

/* Writes `count` items. The output may be the input (in place); other overlap is refused. */
LF_API lf_status lf_scan_custom(lf_context *context, lf_module *operation, const void *input,
                                void *output, int64_t count, size_t item_bytes,
                                const lf_scan_custom_options *options);

typedef struct lf_custom_function_options {
    size_t size; /* sizeof(lf_custom_function_options) */
    /* The function's last argument, in host memory, if its file defines LF_CONTEXT. */
    const void *context;
    size_t context_bytes;
} lf_custom_function_options;

/* A stable sort by the module's comparison. The output may be the input. */
LF_API lf_status lf_sort_custom(lf_context *context, lf_module *operation, const void *input,
                                void *output, int64_t count, size_t item_bytes,
                                const lf_custom_function_options *options);

/* Writes, in their order, the items that the module's predicate keeps, and their number to
 * `selected` on the device. The output has room for `count` items, and may be the input. */
LF_API lf_status lf_select_custom(lf_context *context, lf_module *operation, const void *input,
                                  void *output, int64_t *selected, int64_t count, size_t item_bytes,
                                  const lf_custom_function_options *options);

#endif
