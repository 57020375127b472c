/* What a comparison and a predicate share: the item, and the argument of their kernels. */
#ifndef LANEFOLD_KERNEL_CUSTOM_FUNCTION_H
#define LANEFOLD_KERNEL_CUSTOM_FUNCTION_H

#include "job.h"

typedef LF_ITEM lf_element;
#undef LF_ITEM

LF_ASSERT(sizeof(lf_element) >= 1 && sizeof(lf_element) <= LF_CUSTOM_ROW_BYTES,
          "a device-wide comparison or predicate takes items of 1 to 128 bytes");

/* A thread's row is odd, which keeps threads off each other's banks. */
enum {
    LF_ROW_FITS = LF_CUSTOM_ROW_BYTES / sizeof(lf_element),
    LF_ROW_ITEMS = LF_ROW_FITS > LF_MOST_ROW_ITEMS ? LF_MOST_ROW_ITEMS : (LF_ROW_FITS - 1) | 1,
    LF_TILE_ELEMENTS = LF_CUSTOM_RUNS * LF_ROW_ITEMS
};

#ifdef LF_CONTEXT
typedef LF_CONTEXT lf_call_context;
#undef LF_CONTEXT
#define LF_CONTEXT_BYTES sizeof(lf_call_context)
#define LF_CALL_WITH(function, context, ...) function(__VA_ARGS__, context)
#else
typedef char lf_call_context;
#define LF_CONTEXT_BYTES 0
#define LF_CALL_WITH(function, context, ...) ((void)(context), function(__VA_ARGS__))
#endif

LF_ASSERT(sizeof(lf_call_context) <= LF_CUSTOM_MOST_BYTES &&
              alignof(lf_call_context) <= alignof(lf_custom_job),
          "LF_CONTEXT has at most 2048 bytes, and an alignment of at most 16");

typedef struct lf_call {
    lf_custom_job job;
    lf_call_context context;
} lf_call;

#define LF_FUNCTION_CODE sizeof(lf_element), alignof(lf_element), LF_TILE_ELEMENTS, LF_CONTEXT_BYTES

#endif
