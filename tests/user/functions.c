/* Sorts and selections with users' functions, against plain loops. */
#include "operators.h"
#include "records.h"

#include <string.h>

extern lf_module sort1, select1, sort12, select12, sort128, select128, no_order;

typedef struct kind {
    lf_module *sort, *select;
    size_t size;
    int64_t tile;
} kind;

static const kind kinds[] = {{&sort1, &select1, 1, 256 * 15},
                             {&sort12, &select12, 12, 256 * 9},
                             {&sort128, &select128, 128, 256}};

#define GIVEN(...) (&(lf_custom_function_options){sizeof(lf_custom_function_options), __VA_ARGS__})
#define RULE(given) GIVEN(&(given), sizeof(rule))

static uint8_t *draw_records(int64_t count, size_t size) {
    generator random = {(uint64_t)count};
    uint8_t *bytes = host_memory((size_t)count * size);
    for (size_t i = 0; i < (size_t)count * size; i++)
        bytes[i] = (uint8_t)random_between(&random, 1, 255);
    return bytes;
}

/* Appends, in their order, the records whose ranks are from `least` up to `end`. */
static uint8_t *append(uint8_t *to, const uint8_t *from, int64_t count, size_t size, rule given,
                       uint32_t least, uint32_t end) {
    for (; count > 0; count--, from += size)
        if (rank_of(*from, given) >= least && rank_of(*from, given) < end)
            to = mempcpy(to, from, size);
    return to;
}

static void check_sort(const kind *self, int64_t count, rule given) {
    uint8_t *records = draw_records(count, self->size), *expected = draw_records(count, self->size);
    uint8_t *end = expected;
    for (uint32_t rank = 0; rank <= given.mask; rank++)
        end = append(end, records, count, self->size, given, rank, rank + 1);
    lf_tensor *input = as_bytes(records, count, self->size);
    lf_tensor *output = count % 2 ? blank_bytes(count, self->size) : input;
    succeed(lf_sort_custom(context, self->sort, input->data, output->data, count, self->size,
                           RULE(given)));
    expect_items(output, expected);
}

static void check_select(const kind *self, int64_t count, rule given) {
    uint8_t *records = draw_records(count, self->size);
    lf_tensor *input = as_bytes(records, count, self->size), *selected = blank(LF_I64, SCALAR);
    lf_tensor *output = count % 2 ? blank_bytes(count, self->size) : input;
    uint8_t *expected = fetch(output);
    uint8_t *end = append(expected, records, count, self->size, given, 0, given.limit);
    succeed(lf_select_custom(context, self->select, input->data, output->data, selected->data,
                             count, self->size, RULE(given)));
    expect(selected, (double)(end - expected) / (double)self->size);
    expect_items(output, expected);
}

/* An even count works in place. The last makes a GPU launch the searches apart. */
static void results_are_those_of_plain_loops(void **) {
    for (const kind *self = kinds; self < kinds + LF_LENGTH(kinds); self++) {
        int64_t tile = self->tile, many = on_emulator() ? (tile > 256 ? 4 : 18) : 700;
        const int64_t counts[] = {1, 2, 37, tile, tile + 1, 2 * tile + 2, many * tile - 5};
        for (uint32_t i = 0; i < LF_LENGTH(counts); i++) {
            check_sort(self, counts[i], (rule){i % 2 ? 3 : 31});
            check_select(self, counts[i], (rule){15, 1 + 2 * i});
        }
        check_select(self, 3 * tile + 1, (rule){15, 0});
        check_select(self, 3 * tile + 2, (rule){15, 16});
    }
}

static void an_empty_input_selects_nothing(void **) {
    rule given = {};
    lf_tensor *selected = blank(LF_I64, SCALAR);
    succeed(lf_sort_custom(context, &sort1, nullptr, nullptr, 0, 1, RULE(given)));
    succeed(
        lf_select_custom(context, &select1, nullptr, nullptr, selected->data, 0, 1, RULE(given)));
    expect(selected, 0);
}

static void a_comparison_that_is_no_order_stays_in_bounds(void **) {
    enum { COUNT = 5 * 256 * 15 + 3, SIZE = 8 };
    lf_tensor *input = as_bytes(draw_records(COUNT, SIZE), COUNT, SIZE);
    lf_tensor *output = filled(LF_U8, SHAPE((COUNT + 2) * SIZE), 0);
    succeed(lf_sort_custom(context, &no_order, input->data, (char *)output->data + SIZE, COUNT,
                           SIZE, nullptr));
    const uint8_t *bytes = fetch(output);
    for (int i = 0; i < (COUNT + 2) * SIZE; i++)
        assert_int_equal(bytes[i] != 0, i >= SIZE && i < (COUNT + 1) * SIZE);
}

static void wrong_calls_are_refused(void **) {
    rule given = {};
    lf_tensor *output = blank_bytes(16, 1);
    char *in = as_bytes(draw_records(16, 1), 16, 1)->data, *out = output->data;
#define refuse(call, words) expect_error(call, LF_ERROR_ARGUMENT, words)
    refuse(lf_sort_custom(context, &select1, in, out, 8, 1, RULE(given)),
           "select1 has no comparison");
    refuse(lf_scan_custom(context, &sort1, in, out, 8, 1, nullptr), "sort1 has no operator");
    refuse(lf_sort_custom(context, &sort1, out, out + 1, 8, 1, RULE(given)), "overlaps input");
    refuse(lf_sort_custom(context, &sort1, in, out, 8, 1, GIVEN(nullptr, sizeof given)),
           "options->context is null");
    expect_error(lf_sort_custom(context, &sort1, in, out, 8, 1, nullptr), LF_ERROR_TYPE,
                 "context_bytes is 0, but sort1 takes 8");
    refuse(lf_select_custom(context, &sort1, in, out, nullptr, 8, 1, RULE(given)),
           "sort1 has no predicate");
    refuse(lf_select_custom(context, &select1, in, out, nullptr, 8, 1, RULE(given)),
           "selected is null");
    refuse(lf_select_custom(context, &select1, in, out, (int64_t *)out, 8, 1, RULE(given)),
           "overlaps output");
    assert_true(is_blank(output));
}

static void a_dry_run_reserves_scratch_and_runs_nothing(void **) {
    enum { COUNT = 20000 };
    rule given = {15, 8};
    lf_tensor *input = as_bytes(draw_records(COUNT, 1), COUNT, 1), *output = blank_bytes(COUNT, 1);
    lf_tensor *selected = blank(LF_I64, SCALAR);
    succeed(lf_context_set_dry_run(context, true));
    succeed(lf_sort_custom(context, &sort1, input->data, output->data, COUNT, 1, RULE(given)));
    succeed(lf_select_custom(context, &select1, input->data, output->data, selected->data, COUNT, 1,
                             RULE(given)));
    succeed(lf_context_set_dry_run(context, false));
    assert_true(lf_context_scratch_bytes(context) >= COUNT);
    assert_true(is_blank(output) && is_blank(selected));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_are_those_of_plain_loops),
        cmocka_unit_test(an_empty_input_selects_nothing),
        cmocka_unit_test(a_comparison_that_is_no_order_stays_in_bounds),
        cmocka_unit_test(wrong_calls_are_refused),
        cmocka_unit_test(a_dry_run_reserves_scratch_and_runs_nothing),
    };
    return run_on_backends(tests, LF_LENGTH(tests), tests_operators);
}
