/* A sweep's table, and the kernels that make its batches, give what MPFR does. */
#include "devices.h"
#include "inputs/list.h"
#include "kernels/sweep.h"
#include "oracle/function.h"
#include "oracle/place.h"

extern lf_module check_kernels;

lf_device device;

/* The list has each boundary, and the ends of each binade. */
static void compare_stairs(lf_type type, const input_list *list) {
    static stairs tables[10];
    format to = format_of(type);
    for (int rule = 0; rule < 10; rule++)
        build_stairs(&(lf_check_task){LF_F32, type, 0, (lf_rounding)rule / 2, rule % 2}, 0,
                     INT32_MAX, &tables[rule]);
    for (size_t i = 0; i < list->count; i++) {
        uint32_t code = (uint32_t)list->codes[0][i], magnitude = code & INT32_MAX;
        place at = locate_code(&to, &list->format, code);
        /* The words on either side of the one from which it rounds up. */
        uint32_t random = (0 - (at.fraction << 8)) - (uint32_t)(i / 2 % 2);
        for (int rule = 0; rule < 10; rule++)
            assert_int_equal(climb(tables[rule].flights[flight_of(magnitude)][code >> 31],
                                   width_of(to.bits), magnitude, rule / 2 == LF_STOCHASTIC, random),
                             code_at(&to, at, (lf_rounding)rule / 2, rule % 2, random));
    }
}

static void tables_agree_with_mpfr(void **) {
    for (const lf_type *type = every_type; *type; type++) {
        input_list list;
        assert_int_equal(list_inputs(&(lf_check_task){LF_F32, *type}, &(lf_check_options){}, &list),
                         LF_OK);
        compare_stairs(*type, &list);
        free_list(&list);
    }
}

enum { PAIRS = 1000, SEED = 9 };

typedef struct batch {
    stairs table;
    uint64_t inputs[2][PAIRS], expected[2 * PAIRS];
} batch;

static const batch *make_on_device(sweeping job) {
    static batch made;
    if (!job.task.function)
        build_stairs(&job.task, job.first_pair, job.first_pair + PAIRS - 1, &made.table);
    lf_context *context;
    batch *there;
    assert_int_equal(lf_context_create(device, nullptr, &context), LF_OK);
    assert_int_equal(lf_allocate(context, sizeof made, (void **)&there), LF_OK);
    job.stairs = &there->table;
    job.inputs[0] = there->inputs[0];
    job.inputs[1] = there->inputs[1];
    job.expected = there->expected;
    const char *kernel = job.task.function ? "make_operands" : "make_casts";
    assert_int_equal(lf_copy(context, there, &made, sizeof made), LF_OK);
    assert_int_equal(lf_module_launch(context, &check_kernels, kernel, (lf_blocks){3, 1, 1}, 0,
                                      &job, sizeof job),
                     LF_OK);
    assert_int_equal(lf_copy(context, &made, there, sizeof made), LF_OK);
    assert_int_equal(lf_synchronize(context), LF_OK);
    assert_int_equal(lf_free(context, there), LF_OK);
    lf_context_destroy(context);
    return &made;
}

static void compare_batch(lf_check_task task, uint32_t first_pair, uint32_t swapped) {
    format from = format_of(task.from), to = format_of(task.to);
    const batch *made = make_on_device((sweeping){task, .key = lf_random_key(SEED), first_pair,
                                                  PAIRS, swapped, width_of(to.bits)});
    for (uint32_t i = 0; i < 2 * PAIRS; i++) {
        uint32_t pair = first_pair + i / 2, negative = i % 2 ^ swapped;
        uint64_t expected = load_item(made->expected, width_of(to.bits), i);
        if (task.function) {
            uint16_t inputs[3] = {(uint16_t)(pair >> 16 ^ negative << 15),
                                  (uint16_t)(pair ^ negative << 15)};
            assert_int_equal(load_item(made->inputs[0], 2, i), inputs[0]);
            assert_int_equal(load_item(made->inputs[1], 2, i), inputs[1]);
            assert_int_equal(expected, function_result(&from, task.function, inputs));
        } else {
            uint32_t code = pair | negative << 31;
            uint32_t random = lf_random(SEED, swapped * SWEEP_ITEMS + 2 * first_pair + i);
            assert_int_equal(load_item(made->inputs[0], 4, i), code);
            assert_int_equal(expected, code_at(&to, locate_code(&to, &from, code), task.rounding,
                                               false, random));
        }
    }
}

static void kernels_make_what_mpfr_does(void **) {
    if (device.kind == LF_DEVICE_CPU)
        skip();
    const lf_check_task tasks[] = {
        {LF_F32, LF_E4M3FN},
        {LF_F32, LF_BF16, 0, LF_STOCHASTIC},
        {LF_F32, LF_I32, 0, LF_DOWN},
        {LF_F32, LF_F64},
        {LF_F16, LF_F16, LF_FUNCTION_DIV},
        {LF_BF16, LF_BF16, LF_FUNCTION_SUB},
        {LF_F16, LF_BOOL, LF_FUNCTION_LTU},
    };
    const uint32_t boundaries[] = {PAIRS / 2, 0x3C003C00, 0x43E80000, 0x4B000000, 0x7F800000};
    for (size_t t = 0; t < LENGTH(tasks); t++)
        for (uint32_t i = 0; i < 2 * LENGTH(boundaries); i++)
            compare_batch(tasks[t], boundaries[i / 2] - PAIRS / 2, i % 2);
}

int test_sweeps(void) {
    const struct CMUnitTest on_host[] = {cmocka_unit_test(tables_agree_with_mpfr)};
    const struct CMUnitTest on_devices[] = {cmocka_unit_test(kernels_make_what_mpfr_does)};
    return cmocka_run_group_tests(on_host, nullptr, nullptr) +
           run_on_devices(on_devices, LENGTH(on_devices));
}
