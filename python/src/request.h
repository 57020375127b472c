/* One call from Python: its arguments, the arrays that it holds, and its results.
 *
 * A function reads its operands, asks for its results in the order that it returns them, and ends
 * with RUN. Once a step has raised, the later ones do nothing and give harmless values, so only RUN
 * tests for failure. */
#pragma once

#include "call.h"
#include "names.h"
#include "parameters.h"

enum { MOST_ARRAYS = 10, MOST_RESULTS = 5, MOST_WORDS = 3, DRAFT_BYTES = 16 << 10 };

typedef struct result {
    array *items;
    bool counted;  /* its first axis is a capacity, which a waiting call cuts to the count */
    int64_t extra; /* items that it has beyond the count */
    bool is_out;
} result;

typedef struct request {
    PyObject *values[PARAMETERS]; /* null where no argument is given */
    bool failed;
    int held, result_count;
    int64_t drafted;      /* bytes */
    const array *awaited; /* counts that the host reads at the end, or null */
    call running;
    array arrays[MOST_ARRAYS]; /* the first says the framework, the device and the stream */
    result results[MOST_RESULTS];
    int64_t words[MOST_WORDS]; /* what the host last read */
    lf_context *context;       /* within RUN and AWAIT */
    /* Small counted results for NumPy. Copying one out costs less than making a view. */
    alignas(64) char drafts[DRAFT_BYTES];
} request;

void request_open(request *self, parameter_list *list, PyObject *const *given, Py_ssize_t count,
                  PyObject *keywords);
void request_close(request *self);

/* The head of the module's function `name`, whose docstring is `name`_doc. */
#define FUNCTION(name)                                                                             \
    static PyObject *name##_body(request *self);                                                   \
    PyObject *module_##name(PyObject *, PyObject *const *given, Py_ssize_t count,                  \
                            PyObject *keywords) {                                                  \
        static parameter_list list = {name##_doc};                                                 \
        [[gnu::cleanup(request_close)]] request self;                                              \
        request_open(&self, &list, given, count, keywords);                                        \
        return self.failed ? nullptr : name##_body(&self);                                         \
    }                                                                                              \
    static PyObject *name##_body(request *self)

/* Takes a step that raises and is false when it fails, unless one has. Tells whether all is well.
 */
#define STEP(self, step) (!((self)->failed = (self)->failed || !(step)))

static inline bool has(const request *self, parameter id) { return is_given(self->values[id]); }

/* Arguments. */

/* Room for one more array, which holds nothing yet. */
array *hold(request *self);

array *operand(request *self, parameter id);

/* Null if it is not given. */
const lf_tensor *optional(request *self, parameter id);

/* An operand of the type that `source` names, if that is given. */
array *coded_operand(request *self, parameter id);

/* An operand, or a Python number or list, which takes the type of `like`. */
array *operand_or_number(request *self, parameter id, const array *like);

/* Reads `axis`. None makes the array 1-D, in row-major order. */
int32_t axis_or_flatten(request *self, array **items, int32_t usual);

int32_t axis_of(request *self, parameter id, int32_t usual);
bool flag(request *self, parameter id, bool usual);
int64_t integer(request *self, parameter id, int64_t usual);

/* An integer that is not negative; 0 if it is not given. */
int64_t length_of(request *self, parameter id);

/* A number as an item of `type`, kept in `bits`. Null if it is not given. */
const void *item(request *self, parameter id, lf_type type, uint64_t *bits);

/* An array of flags, or a lanefold.Bitmap. It has no flags if it is not given. */
lf_mask mask(request *self, parameter id);

/* A mask, or a tuple of a comparison and a number, which `bits` keeps as an item of `type`. */
lf_condition condition(request *self, parameter id, lf_type type, uint64_t *bits);

/* Results. Each is the next entry of `out`, or else a new array. */

/* Whether the user gives the next result. */
bool has_out(const request *self);

/* The length of an entry of `out`, or `usual` if it is not given or has none. */
int64_t out_length(const request *self, int32_t index, int64_t usual);

/* Checks an `out` along an axis whose length the library would take for a choice. */
bool check_length(const lf_tensor *output, int32_t axis, int64_t length);

/* The shape and the order of `model`. A new array starts as zeros if there is a `count`. */
layout shaped_like(const request *self, const array *model);

/* `length` rows, each with the axes that `model` has from `first_axis` on. */
layout rows_like(const array *model, int32_t first_axis, int64_t length);

static inline layout line_of(int64_t length) {
    return (layout){.rank = 1, .shape = {length}, .strides = {1}};
}

/* Of the kind and the type of `model`. */
const lf_tensor *result_like(request *self, const array *model, layout wanted);

/* Of the type that `dtype` names, or else that of `out`, or else `usual`. */
const lf_tensor *result_of_type(request *self, lf_type usual, layout wanted);

/* The same two for results whose first axis is a capacity; see `result`. */
const lf_tensor *counted_like(request *self, const array *model, layout wanted);
const lf_tensor *counted_of_type(request *self, lf_type usual, layout wanted, int64_t extra);

/* Where the library puts the count of those results: a last result if `wait` is false. With several
 * `parts` there is a count for each, and a call that waits splits its result by them. */
const lf_tensor *result_count(request *self, int64_t parts);

/* Running. */

/* An array of `count` 64-bit items for AWAIT. */
const array *device_words(request *self, lf_type type, int64_t count);

/* Copies items of any type and strides, with every bit. */
lf_status copy_items(lf_context *context, const lf_tensor *from, const lf_tensor *to);

bool request_begin(request *self);
bool request_await(request *self, lf_status status, const array *words);
bool check_out(const request *self);
PyObject *request_results(request *self);

/* Makes a call on `self->context`, and waits until `words`, unless null, are in `self->words`. */
#define AWAIT(self, words, call) STEP(self, request_begin(self) && request_await(self, call, words))

/* Makes the last call, and gives what the function returns. */
#define RUN(self, call)                                                                            \
    (STEP(self, check_out(self)) && AWAIT(self, (self)->awaited, call) ? request_results(self)     \
                                                                       : nullptr)

/* The lines of docstrings that several functions share. */
#define COUNT_DOC "count    take [:count] of 1-D arrays, with count on their device\n"
#define WAIT_DOC                                                                                   \
    "wait     False returns at once, with the results at their capacity and then their count;\n"   \
    "         a new array is 0 beyond that count\n"                                                \
    "out      the array to write, or a tuple of all that are returned; a call that waits gives\n"  \
    "         views of what it filled"
