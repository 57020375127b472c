/* The checker passes a user's right function, and fails each fault that is planted in it. */
#include "devices.h"
#include "planted.h"

#include <lanefold/check.h>

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

extern lf_module planted_kernels;
int test_refusals(void);

lf_device device;

static const lf_check_task TO_BF16 = {LF_F32, LF_BF16};

/* A host function, with a fault for each lane. */
static lf_status narrow_on_host(lf_context *, const lf_check_batch *batch, void *faults) {
    const uint32_t *input = batch->inputs[0];
    uint16_t *output = batch->output;
    fault even = ((fault *)faults)[0], odd = ((fault *)faults)[1];
    for (int64_t i = 0, count = batch->count; i < count; i += 2) {
        output[i] = narrow(input[i], even);
        output[i + 1] = narrow(input[i + 1], odd);
    }
    return LF_OK;
}

/* The same for any device, by way of the host's memory. */
static lf_status narrow_anywhere(lf_context *context, const lf_check_batch *batch, void *faults) {
    size_t count = (size_t)batch->count;
    uint32_t *memory = malloc(6 * count);
    lf_check_batch own = {.inputs = {memory}, .output = memory + count, .count = batch->count};
    bool copied = memory && lf_copy(context, memory, batch->inputs[0], 4 * count) == LF_OK &&
                  lf_synchronize(context) == LF_OK &&
                  narrow_on_host(context, &own, faults) == LF_OK &&
                  lf_copy(context, batch->output, own.output, 2 * count) == LF_OK &&
                  lf_synchronize(context) == LF_OK;
    free(memory);
    return copied ? LF_OK : LF_ERROR_DRIVER;
}

static lf_check_report judge(lf_check_subject subject, lf_check_options options) {
    lf_check_report report;
    subject.size = sizeof subject;
    options.size = sizeof options;
    if (lf_check(device, &subject, 1, &options, &report) != LF_OK)
        fail_msg("%s", lf_check_last_error());
    return report;
}

static lf_check_report judge_fault(fault planted, lf_check_measure measure, double tolerance) {
    return judge((lf_check_subject){.task = TO_BF16,
                                    .run = narrow_anywhere,
                                    .user = (fault[]){planted, planted}},
                 (lf_check_options){.validators = {{measure, tolerance}}});
}

static void assert_example(lf_check_example found, uint64_t input, uint64_t got,
                           uint64_t expected) {
    assert_int_equal(found.inputs[0], input);
    assert_int_equal(found.got, got);
    assert_int_equal(found.expected, expected);
}

static void a_right_function_passes(void **) {
    lf_check_report report = judge_fault(NO_FAULT, LF_CHECK_EXACT, 0);
    assert_true(report.all.tried > 6 * 0xFF00 && report.lanes[1].tried == 0);
    assert_true(report.all.different == 0 && report.all.worst_ulps == 0 && !report.example_count);
}

/* Half of the 0x7F80 ties of each sign go down to an even code. */
static void a_wrong_rounding_fails(void **) {
    lf_check_report report = judge_fault(TIES_AWAY, LF_CHECK_EXACT, 0);
    assert_in_range(report.all.failed, 0x7F80, 0x7F80 + 4096);
    assert_true(report.all.worst_ulps == 1);
    assert_int_equal(report.example_count, LF_CHECK_EXAMPLES);
    assert_example(report.examples[0], 0x00008000, 0x0001, 0x0000);
    assert_example(report.examples[1], 0x80008000, 0x8001, 0x8000);
    assert_example(report.examples[2], 0x00028000, 0x0003, 0x0002);
}

static void zeros_and_nans_count_as_the_validator_says(void **) {
    lf_check_report report = judge_fault(LOSES_NEGATIVE_ZERO, LF_CHECK_EXACT, 0);
    assert_true(report.all.failed > 0 && report.all.worst_ulps == 0 && report.example_count == 1);
    assert_example(report.examples[0], 0x80000000, 0x0000, 0x8000);
    assert_true(judge_fault(LOSES_NEGATIVE_ZERO, LF_CHECK_ANY_NAN, 0).all.failed > 0);
    assert_int_equal(judge_fault(LOSES_NEGATIVE_ZERO, LF_CHECK_ULPS, 0).all.failed, 0);

    assert_true(judge_fault(OTHER_NAN, LF_CHECK_EXACT, 0).all.failed > 0);
    report = judge_fault(OTHER_NAN, LF_CHECK_ANY_NAN, 0);
    assert_true(report.all.different > 0 && report.all.failed == 0 && !report.example_count);
    report = judge_fault(LOSES_NAN, LF_CHECK_ULPS, 1e9);
    assert_true(report.all.failed > 0 && isinf(report.all.worst_ulps));
    assert_example(report.examples[0], 0x7F800001, 0x7F80, 0x7FC0);
}

static void tolerances_are_the_largest_errors_that_pass(void **) {
    assert_int_equal(judge_fault(TRUNCATES, LF_CHECK_ULPS, 1).all.failed, 0);
    assert_true(judge_fault(TRUNCATES, LF_CHECK_ULPS, 0.5).all.failed > 0);
    /* The last tie that goes down is two steps of 2^120 under infinity; the first goes to zero. */
    lf_check_report report = judge_fault(TIES_AWAY, LF_CHECK_ABSOLUTE, 0x1p120);
    assert_true(report.all.failed == 0 && report.all.worst_absolute == 0x1p120);
    report = judge_fault(TIES_AWAY, LF_CHECK_ABSOLUTE, 0x1p119);
    assert_example(report.examples[0], 0x7F008000, 0x7F01, 0x7F00);
    report = judge_fault(TIES_AWAY, LF_CHECK_RELATIVE, 0.25);
    assert_true(isinf(report.all.worst_relative) && report.example_count == 4);
    assert_example(report.examples[3], 0x80028000, 0x8003, 0x8002);
    assert_int_equal(judge_fault(TIES_AWAY, LF_CHECK_RELATIVE, 0.5).example_count, 2);
}

static void each_lane_is_judged_apart(void **) {
    lf_check_subject pairs = {.task = TO_BF16,
                              .lanes = 2,
                              .run = narrow_anywhere,
                              .user = (fault[]){LOSES_NEGATIVE_ZERO, TRUNCATES}};
    lf_check_report report = judge(pairs, (lf_check_options){.validators[1] = {LF_CHECK_ULPS, 1}});
    assert_true(report.lanes[0].tried == report.lanes[1].tried && report.lanes[0].failed > 0);
    assert_true(report.lanes[1].different > 0 && report.lanes[1].failed == 0);
    assert_true(report.example_count == 1 && report.examples[0].lane == 0);

    report = judge(pairs, (lf_check_options){.validators[0] = {LF_CHECK_ULPS, 0}});
    assert_true(report.lanes[0].failed == 0 && report.lanes[1].failed == report.all.failed);
    assert_true(report.example_count == 4 && report.examples[0].lane == 1);
}

static void kernels_are_judged(void **) {
    if (device.kind == LF_DEVICE_CPU)
        skip();
    lf_check_subject kernel = {.task = TO_BF16, .module = &planted_kernels, .kernel = "right"};
    assert_int_equal(judge(kernel, (lf_check_options){}).all.different, 0);
    kernel.kernel = "ties_away_in_lane_1";
    kernel.lanes = 2;
    lf_check_report report = judge(kernel, (lf_check_options){});
    assert_true(report.lanes[0].different == 0 && report.lanes[1].failed >= 0x7F80);
}

static lf_status write_nothing(lf_context *, const lf_check_batch *, void *) { return LF_OK; }

static void results_of_the_subject_before_do_not_pass(void **) {
    lf_check_subject both[] = {
        {sizeof *both, .task = TO_BF16, .run = narrow_anywhere, .user = (fault[2]){}},
        {sizeof *both, .task = TO_BF16, .run = write_nothing},
    };
    lf_check_report reports[2];
    assert_int_equal(lf_check(device, both, 2, nullptr, reports), LF_OK);
    assert_true(reports[0].all.failed == 0 && reports[1].all.failed > reports[1].all.tried / 2);
}

/* Runs one of the library's subjects, and flips the bit of its output that `user` counts to. */
static lf_check_subject spoiled;
static lf_status flip_a_bit(lf_context *context, const lf_check_batch *batch, void *user) {
    size_t bit = *(size_t *)user;
    uint8_t *place = (uint8_t *)batch->output + bit / 8, byte = 0;
    bool done = spoiled.run(context, batch, spoiled.user) == LF_OK &&
                lf_copy(context, &byte, place, 1) == LF_OK && lf_synchronize(context) == LF_OK;
    byte ^= 1 << bit % 8;
    done &= lf_copy(context, place, &byte, 1) == LF_OK && lf_synchronize(context) == LF_OK;
    return done ? LF_OK : LF_ERROR_DRIVER;
}

static void any_wrong_bit_of_any_type_is_found(void **) {
    lf_check_subject *all;
    size_t count;
    assert_int_equal(lf_check_list_library(&all, &count), LF_OK);
    spoiled = all[0];
    free(all);
    const lf_type types[] = {LF_E2M1, LF_E3M2, LF_I4_PADDED, LF_BOOL, LF_F16, LF_I32, LF_F64};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        for (size_t bit = 0; bit < 128; bit += lf_type_bits(types[i]) < 8 ? 1 : 7) {
            lf_check_report report = judge(
                (lf_check_subject){.task = {LF_I8, types[i]}, .run = flip_a_bit, .user = &bit},
                (lf_check_options){});
            size_t bits = lf_type_bits(types[i]);
            assert_int_equal(report.all.failed, 1);
            assert_int_equal(report.examples[0].position, bit / bits);
            assert_int_equal(report.examples[0].got ^ report.examples[0].expected,
                             1ULL << bit % bits);
        }
}

static void note_progress(double done, void *last) {
    assert_true(done >= *(double *)last && done <= 1);
    *(double *)last = done;
}

static void a_sweep_finds_one_wrong_input_in_all(void **) {
    if (device.kind != LF_DEVICE_CPU || setting("LANEFOLD_TEST_SIZE", 2) < 2)
        skip();
    lf_check_subject subject = {.task = TO_BF16,
                                .concurrent = true,
                                .run = narrow_on_host,
                                .user = (fault[]){ONE_INPUT, ONE_INPUT}};
    assert_int_equal(judge(subject, (lf_check_options){}).all.failed, 0);
    double done = 0;
    lf_check_report report =
        judge(subject, (lf_check_options){.full = true, .progress = note_progress, .user = &done});
    assert_true(report.all.tried == 1ULL << 32 && report.all.failed == 1 && done == 1);
    assert_example(report.examples[0], THE_ONE_INPUT, 0xC2F8, 0xC2F7);
}

static lf_status stay_on_thread(lf_context *, const lf_check_batch *, void *thread) {
    return pthread_equal(pthread_self(), *(pthread_t *)thread) ? LF_OK : LF_ERROR_ARGUMENT;
}

static void a_function_stays_on_the_callers_thread(void **) {
    enum { COUNT = 32 };
    pthread_t own = pthread_self();
    lf_check_subject subjects[COUNT];
    for (int i = 0; i < COUNT; i++)
        subjects[i] = (lf_check_subject){sizeof *subjects, .task = {LF_I8, i % 2 ? LF_I8 : LF_U8},
                                         .run = stay_on_thread, .user = &own};
    lf_check_options options = {sizeof options, .threads = 4};
    assert_int_equal(lf_check(device, subjects, COUNT, &options, (lf_check_report[COUNT]){}),
                     LF_OK);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_right_function_passes),
        cmocka_unit_test(a_wrong_rounding_fails),
        cmocka_unit_test(zeros_and_nans_count_as_the_validator_says),
        cmocka_unit_test(tolerances_are_the_largest_errors_that_pass),
        cmocka_unit_test(each_lane_is_judged_apart),
        cmocka_unit_test(kernels_are_judged),
        cmocka_unit_test(results_of_the_subject_before_do_not_pass),
        cmocka_unit_test(any_wrong_bit_of_any_type_is_found),
        cmocka_unit_test(a_sweep_finds_one_wrong_input_in_all),
        cmocka_unit_test(a_function_stays_on_the_callers_thread),
    };
    return run_on_devices(tests, sizeof tests / sizeof *tests) + test_refusals() > 0;
}
