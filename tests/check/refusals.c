/* Wrong arguments to the checker. */
#include "support/unit.h"

#include <lanefold/check.h>

#include <math.h>
#include <string.h>

extern lf_module planted_kernels;

static const lf_device CPU = {LF_DEVICE_CPU};

static lf_status give_up(lf_context *, const lf_check_batch *, void *) { return LF_ERROR_MEMORY; }

static const lf_check_subject GOOD = {sizeof GOOD, "mine", {LF_I8, LF_F16}, .run = give_up};

static void assert_refused(lf_status status, lf_status wanted, const char *words) {
    if (status != wanted || !strstr(lf_check_last_error(), words))
        fail_msg("status %d, \"%s\"; wanted %d, \"%s\"", status, lf_check_last_error(), wanted,
                 words);
}

static void refuse(lf_check_subject subject, lf_check_options options, lf_status wanted,
                   const char *words) {
    lf_check_report reports[2] = {{.example_count = 77}};
    assert_refused(lf_check(CPU, (lf_check_subject[]){GOOD, subject}, 2, &options, reports), wanted,
                   words);
    assert_int_equal(reports[0].example_count, 77);
}

static void refuse_task(lf_check_task task, lf_status wanted, const char *words) {
    refuse((lf_check_subject){sizeof GOOD, .task = task, .run = give_up},
           (lf_check_options){sizeof(lf_check_options)}, wanted, words);
}

static void wrong_subjects(void **) {
    refuse_task((lf_check_task){0, LF_F16}, LF_ERROR_TYPE, "subjects[1].task.from is 0");
    refuse_task((lf_check_task){LF_F16, 5}, LF_ERROR_TYPE, "task.to is 5");
    refuse_task((lf_check_task){LF_F16, LF_F16, 999}, LF_ERROR_ARGUMENT, "function is 999");
    refuse_task((lf_check_task){LF_F16, LF_F16, 0, 9}, LF_ERROR_ARGUMENT, "rounding is 9");
    refuse_task((lf_check_task){LF_F32, LF_F32, LF_FUNCTION_ADD}, LF_ERROR_TYPE,
                "takes f16 or bf16");
    refuse_task((lf_check_task){LF_F16, LF_F16, LF_FUNCTION_LT}, LF_ERROR_TYPE, "gives bool");
    refuse_task((lf_check_task){LF_F16, LF_F16, LF_FUNCTION_ADD, LF_UP}, LF_ERROR_ARGUMENT,
                "for casts");

    lf_check_options options = {sizeof options};
    refuse((lf_check_subject){}, options, LF_ERROR_ARGUMENT, "subjects[1].size is 0");
    refuse((lf_check_subject){sizeof GOOD, .lanes = 4}, options, LF_ERROR_ARGUMENT, "lanes is 4");
    refuse((lf_check_subject){sizeof GOOD, .kernel = "right"}, options, LF_ERROR_ARGUMENT,
           "either run");
}

static void wrong_options(void **) {
    enum { SIZE = sizeof(lf_check_options) };
    refuse(GOOD, (lf_check_options){}, LF_ERROR_ARGUMENT, "options->size is 0");
    refuse(GOOD, (lf_check_options){SIZE, .threads = -1}, LF_ERROR_ARGUMENT, "threads is -1");
    refuse(GOOD, (lf_check_options){SIZE, .validators[1] = {9}}, LF_ERROR_ARGUMENT,
           "[1].measure is 9");
    refuse(GOOD, (lf_check_options){SIZE, .validators[0] = {.tolerance = 1}}, LF_ERROR_ARGUMENT,
           "takes none");
    refuse(GOOD, (lf_check_options){SIZE, .validators[0] = {LF_CHECK_ULPS, NAN}}, LF_ERROR_ARGUMENT,
           "is nan");
}

static void calls_that_cannot_run(void **) {
    lf_check_report report;
    assert_refused(lf_check(CPU, &GOOD, 0, nullptr, &report), LF_ERROR_ARGUMENT, "count is 0");
    assert_refused(lf_check(CPU, nullptr, 1, nullptr, &report), LF_ERROR_ARGUMENT,
                   "subjects is null");
    assert_refused(lf_check(CPU, &GOOD, 1, nullptr, nullptr), LF_ERROR_ARGUMENT, "reports is null");
    assert_refused(lf_check_list_library(nullptr, &(size_t){0}), LF_ERROR_ARGUMENT, "is null");
    assert_refused(lf_check((lf_device){LF_DEVICE_CPU, 3}, &GOOD, 1, nullptr, &report),
                   LF_ERROR_UNAVAILABLE, "not 3");
    assert_refused(lf_check(CPU, &GOOD, 1, nullptr, &report), LF_ERROR_MEMORY, "\"mine\" failed");
    lf_check_subject kernel = {sizeof kernel, .task = GOOD.task, .module = &planted_kernels,
                               .kernel = "right"};
    assert_refused(lf_check(CPU, &kernel, 1, nullptr, &report), LF_ERROR_UNAVAILABLE,
                   "launches no kernels");
}

int test_refusals(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(wrong_subjects),
                                       cmocka_unit_test(wrong_options),
                                       cmocka_unit_test(calls_that_cannot_run)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
