/* Runs the random cases of cli/cases on every back end. docs/testing.md lists the settings. */
#include "cases/sweep.h"
#include "support/backends.h"
#include "support/unit.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static case_text repeat(const sweep *self, const backend *target, const char *name) {
    case_text command;
    snprintf(command.text, sizeof command.text,
             "LANEFOLD_TEST_BACKENDS=%s LANEFOLD_TEST_SEED=%" PRIu64 " LANEFOLD_TEST_CASE=%s %s",
             target->name, self->seed, name, program_invocation_name);
    return command;
}

static void leave_out(const char *names, sweep *cases) {
    char list[256], *rest = list;
    snprintf(list, sizeof list, "%s", names);
    for (const char *name; (name = strsep(&rest, ","));) {
        int i = 0;
        while (families[i] && strcmp(families[i]->name, name) != 0)
            i++;
        if (!families[i])
            give_up("LANEFOLD_TEST_WITHOUT has \"%s\", which is no family", name);
        cases->left_out[i] = true;
    }
}

/* A shortened run gives its large cases to two counts of threads alone. */
static bool takes(const backend *target, size_class size) {
    int32_t threads = target->options.threads;
    bool is_spared = setting("LANEFOLD_TEST_SIZE", 2) < 2 && threads > 1 && threads != 3;
    return !target->options.reference &&
           (size == SMALL || (target->device.kind != LF_DEVICE_EMULATOR && !is_spared));
}

static void run_class(size_class size) {
    sweep cases = {.seed = (uint64_t)setting("LANEFOLD_TEST_SEED", 1),
                   .small_cases = setting("LANEFOLD_TEST_CASES", DEFAULT_CASES),
                   .match = getenv("LANEFOLD_TEST_MATCH"),
                   .workers = setting("LANEFOLD_TEST_WORKERS", 0),
                   .verbose = setting("LANEFOLD_TEST_VERBOSE", 0),
                   .repeat = repeat};
    const char *without = getenv("LANEFOLD_TEST_WITHOUT");
    if (without)
        leave_out(without, &cases);
    const char *single = getenv("LANEFOLD_TEST_CASE");
    if (single && (!parse_case_name(single, &cases.only) || cases.only.size == BASIC))
        give_up("LANEFOLD_TEST_CASE is \"%s\", and should be like reduce:small:12", single);
    int count = 0;
    for (const backend *const *each = chosen_backends(); *each; each++)
        if (takes(*each, size))
            cases.backends[count++] = *each;
    if (single || (count > 0 && size - SMALL <= setting("LANEFOLD_TEST_SIZE", HUGE_SIZE - SMALL)))
        sweep_class(&cases, size);
    if (cases.cases == 0)
        skip();
    print_message("%" PRId64 " cases on %d back ends\n", cases.cases, count);
    assert_int_equal(cases.failure_count, 0);
}

static void small_cases_match_the_reference(void **) { run_class(SMALL); }
static void large_cases_match_the_reference(void **) { run_class(LARGE); }
static void huge_cases_match_the_reference(void **) { run_class(HUGE_SIZE); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_cases_match_the_reference),
        cmocka_unit_test(large_cases_match_the_reference),
        cmocka_unit_test(huge_cases_match_the_reference),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
