/* The edges of users' operators: padding, empty inputs, wrong calls, dry runs and the deadline. */
#include "operators.h"
#include "witnesses.h"

#include <lanefold/kernel/custom/job.h>

extern lf_module spans, fingerprint, probes;

enum { TILE = 256 * 18 };

static span *host_spans(int64_t count, bool from_start) {
    span *items = host_memory((size_t)count * sizeof *items);
    for (uint32_t i = 0; i < count; i++)
        items[i] = (span){from_start ? 100 : 100 + i, 101 + i};
    return items;
}

static lf_tensor *unit_spans(int64_t count) {
    return as_bytes(host_spans(count, false), count, sizeof(span));
}

static lf_status reduce(const void *input, void *output, int64_t count) {
    return lf_reduce_custom(context, &spans, input, output, count, sizeof(span), nullptr);
}

static lf_status scan(const void *input, void *output, int64_t count, bool exclusive) {
    return lf_scan_custom(context, &spans, input, output, count, sizeof(span),
                          SCAN_CUSTOM(.exclusive = exclusive));
}

/* The operator stops the program if it sees padding, the identity, or items out of order. */
static void the_operator_sees_real_neighbours_only(void **) {
    const int64_t counts[] = {1, 17, 19, 577, 2000, TILE - 1, TILE, TILE + 1, 33 * TILE + 40};
    for (size_t i = 0; i < LF_LENGTH(counts); i++) {
        int64_t count = counts[i];
        lf_tensor *input = unit_spans(count), *output = blank_bytes(count, sizeof(span));
        lf_tensor *total = blank_bytes(1, sizeof(span));
        span *expected = host_spans(count, true);
        succeed(reduce(input->data, total->data, count));
        succeed(scan(input->data, output->data, count, false));
        expect_items(total, &expected[count - 1]);
        expect_items(output, expected);
        for (int64_t at = 0; at < count; at++)
            expected[at] = at ? (span){100, expected[at].end - 1} : NO_SPAN;
        succeed(scan(input->data, output->data, count, true));
        expect_items(output, expected);
    }
}

static void an_empty_input_gives_the_initial_value_or_the_identity(void **) {
    lf_tensor *total = blank(LF_U32, SHAPE(2));
    succeed(scan(nullptr, nullptr, 0, true));
    succeed(scan(nullptr, total->data, 0, false));
    expect_error(lf_reduce_custom(context, &fingerprint, nullptr, total->data, 0, 4, nullptr),
                 LF_ERROR_ARGUMENT, "an empty reduction needs options->initial");
    assert_true(is_blank(total));
    succeed(reduce(nullptr, total->data, 0));
    expect(total, NO_SPAN.first, NO_SPAN.end);
    succeed(lf_reduce_custom(context, &spans, nullptr, total->data, 0, sizeof(span),
                             REDUCE_CUSTOM(&(span){3, 9})));
    expect(total, 3, 9);
}

static void wrong_calls_are_refused(void **) {
    lf_tensor *output = blank_bytes(8, sizeof(span));
    char *in = unit_spans(8)->data, *out = output->data;
#define refuse(call, words) expect_error(call, LF_ERROR_ARGUMENT, words)
    refuse(reduce(nullptr, out, 8), "input is null");
    refuse(reduce(in, nullptr, 0), "output is null");
    refuse(scan(in, out, -1, false), "count is -1");
    refuse(reduce(in, out, INT64_MAX), "count is 9223372036854775807");
    refuse(scan(in, out + 2, 4, false), "is not aligned to its item's 4 bytes");
    refuse(scan(out, out + 8, 4, false), "overlaps input");
    refuse(reduce(out, out, 4), "overlaps input");
    refuse(lf_scan_custom(context, &fingerprint, in, out, 8, 4, SCAN_CUSTOM(.exclusive = true)),
           "an exclusive scan needs options->initial, since fingerprint has no LF_IDENTITY");
    refuse(lf_scan_custom(context, &spans, in, out, 8, 8, &(lf_scan_custom_options){}),
           "options->size is 0");
    refuse(lf_scan_custom(context, &probes, in, out, 8, 8, nullptr), "probes has no operator");
    refuse(lf_reduce_custom(context, nullptr, in, out, 8, 8, nullptr), "operation is null");
    refuse(lf_reduce_custom(nullptr, &spans, in, out, 8, 8, nullptr), "context is null");
    expect_error(lf_reduce_custom(context, &spans, in, out, 8, 4, nullptr), LF_ERROR_TYPE,
                 "item_bytes is 4, but the items of spans have 8");
    if (is_gpu(tested))
        refuse(reduce(host_spans(8, false), out, 8), "is on cpu");
    assert_true(is_blank(output));
}

static void a_dry_run_reserves_scratch_and_runs_nothing(void **) {
    lf_tensor *input = unit_spans(3 * TILE), *output = blank_bytes(3 * TILE, sizeof(span));
    succeed(lf_context_set_dry_run(context, true));
    succeed(reduce(input->data, output->data, 3 * TILE));
    succeed(scan(input->data, output->data, 3 * TILE, false));
    succeed(lf_context_set_dry_run(context, false));
    assert_true(lf_context_scratch_bytes(context) > 0);
    assert_true(is_blank(output));
}

/* The scan's kernel is launched by hand, with the first ticket gone and no time to wait. */
static void a_block_gives_up_on_a_tile_that_never_comes(void **) {
    if (on_cpu())
        skip();
    enum { COUNT = 256 * 36 + 1, TIMEOUT = 1000 };
    lf_tensor *items = filled(LF_U32, SHAPE(COUNT), 1), *fault = filled(LF_U64, SCALAR, 0);
    lf_tensor *board = tensor_of(LF_U64, SHAPE(32), (uint64_t[32]){1});
    struct {
        lf_custom_job job;
        uint32_t first;
    } arguments = {
        {items->data, items->data, COUNT, board->data, fault->data, TIMEOUT, .tiles = 2}};
    succeed(lf_module_launch(context, &fingerprint, "lf_scan_tiles", (lf_blocks){1, 1, 1}, 0,
                             &arguments, sizeof arguments));
    expect(fault, TIMEOUT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_operator_sees_real_neighbours_only),
        cmocka_unit_test(an_empty_input_gives_the_initial_value_or_the_identity),
        cmocka_unit_test(wrong_calls_are_refused),
        cmocka_unit_test(a_dry_run_reserves_scratch_and_runs_nothing),
        cmocka_unit_test(a_block_gives_up_on_a_tile_that_never_comes),
    };
    return run_on_backends(tests, LF_LENGTH(tests), tests_operators);
}
