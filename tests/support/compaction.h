/* What the tests of select and unique share. */
#pragma once

#include "support/fixture.h"

#define SELECT_OPTIONS(...) (&(lf_select_options){sizeof(lf_select_options), __VA_ARGS__})
#define UNIQUE_OPTIONS(...) (&(lf_unique_options){sizeof(lf_unique_options), __VA_ARGS__})
#define MASK(...) (&(lf_condition){{vector_of(LF_BOOL, NUMBERS(__VA_ARGS__))}})
#define WHERE(how, type, number) ((lf_condition){.comparison = (how), .value = &(type){number}})
#define PARTS(...) ((const lf_tensor *[]){__VA_ARGS__})

/* The items of a dense line from `start` on. */
static inline lf_tensor *rest_of(const lf_tensor *line, int64_t start) {
    return view_of(line, start, SHAPE(items_of(line) - start), nullptr);
}

/* A dense output starts with these, and the rest of it is as it was. */
#define expect_only(output, ...)                                                                   \
    do {                                                                                           \
        int64_t written = NUMBERS(__VA_ARGS__).count;                                              \
        expect(view_of(output, 0, SHAPE(written), nullptr), __VA_ARGS__);                          \
        assert_true(is_blank(rest_of(output, written)));                                           \
    } while (0)
