/* Tests that run once on each back end, with tensors that are freed when the test ends. */
#pragma once

#include "cases/values.h"
#include "core/arithmetic.h"
#include "support/backends.h"
#include "support/unit.h"

#include <math.h>

/* The back end and the context of the test that is running. */
extern const backend *tested;
extern lf_context *context;

/* A null `wanted` takes every chosen back end. Returns an exit status, 77 if none was taken. */
int run_on_backends(const struct CMUnitTest *tests, size_t count, bool (*wanted)(const backend *));

static inline bool on_cpu(void) { return tested->device.kind == LF_DEVICE_CPU; }
static inline bool on_emulator(void) { return tested->device.kind == LF_DEVICE_EMULATOR; }

typedef struct dimensions {
    int32_t rank;
    int64_t lengths[LF_MAX_RANK + 1];
} dimensions;

typedef struct number_list {
    int64_t count;
    const double *values;
} number_list;

#define SCALAR ((dimensions){})
#define SHAPE(...) ((dimensions){LF_LENGTH(((int64_t[]){__VA_ARGS__})), {__VA_ARGS__}})
#define NUMBERS(...) ((number_list){LF_LENGTH(((double[]){__VA_ARGS__})), (double[]){__VA_ARGS__}})
#define AXES(...)                                                                                  \
    .axes = (int32_t[]){__VA_ARGS__}, .axis_count = LF_LENGTH(((int32_t[]){__VA_ARGS__}))
#define REDUCE_OPTIONS(...) (&(lf_reduce_options){sizeof(lf_reduce_options), __VA_ARGS__})
#define SCAN_OPTIONS(...) (&(lf_scan_options){sizeof(lf_scan_options), __VA_ARGS__})
#define SORT_OPTIONS(...) (&(lf_sort_options){sizeof(lf_sort_options), __VA_ARGS__})
#define CAST_OPTIONS(...) (&(lf_cast_options){sizeof(lf_cast_options), __VA_ARGS__})
#define QUANTIZE_OPTIONS(...) (&(lf_quantize_options){sizeof(lf_quantize_options), __VA_ARGS__})

/* Host memory starts as zeros. */
void *host_memory(size_t bytes);
void free_newest_host_memory(void);
void *device_memory(size_t bytes);

int64_t items_of(const lf_tensor *tensor);

/* Dense tensors on the device. With null `items` the memory is left as it is. */
lf_tensor *tensor_of(lf_type type, dimensions shape, const void *items);
lf_tensor *vector_of(lf_type type, number_list numbers);
lf_tensor *filled(lf_type type, dimensions shape, double value);
lf_tensor *fractions(lf_type type, dimensions shape, uint64_t seed);

/* Holds a pattern that no test expects as a result. */
lf_tensor *blank(lf_type type, dimensions shape);
bool is_blank(const lf_tensor *tensor);

/* The same memory from item `start` on. Null `strides` are row-major. */
lf_tensor *view_of(const lf_tensor *tensor, int64_t start, dimensions shape,
                   const int64_t *strides);

/* The same memory, shape and strides, as another type. */
lf_tensor *retyped(const lf_tensor *tensor, lf_type type);

/* Copy a dense tensor's items to and from the host. */
void store(const lf_tensor *tensor, const void *items);
void *fetch(const lf_tensor *tensor);

#define succeed(call) succeed_at(call, __FILE__, __LINE__)
void succeed_at(lf_status status, const char *file, int line);

/* The call fails, and its message has these words in it. */
#define expect_error(call, status, words) expect_error_at(call, status, words, __FILE__, __LINE__)
void expect_error_at(lf_status actual, lf_status status, const char *words, const char *file,
                     int line);

/* The CPU refuses the call at once, and a GPU when it is next waited for. A GPU's words may follow
 * the CPU's. */
#define expect_bad_data(call, ...)                                                                 \
    expect_bad_data_at(call, (const char *[2]){__VA_ARGS__}, __FILE__, __LINE__)
void expect_bad_data_at(lf_status status, const char *const words[2], const char *file, int line);

/* These compare bits, so NAN means the canonical NaN, and -0.0 is not 0. */
#define expect(tensor, ...) expect_at(tensor, NUMBERS(__VA_ARGS__), __FILE__, __LINE__)
void expect_at(const lf_tensor *tensor, number_list numbers, const char *file, int line);
#define expect_items(tensor, items) expect_items_at(tensor, items, __FILE__, __LINE__)
void expect_items_at(const lf_tensor *tensor, const void *items, const char *file, int line);

/* A reduction and a scan into a new tensor of the usual result type. */
lf_tensor *reduced(lf_operator op, const lf_tensor *input, const lf_reduce_options *options);
lf_tensor *scanned(lf_operator op, const lf_tensor *input, const lf_scan_options *options);
