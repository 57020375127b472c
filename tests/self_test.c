/* The self-test that admits an AMD GPU, on the devices that are known to be sound. */
#include "support/fixture.h"

#include <time.h>

static double timed_self_test(void) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    succeed(lf_self_test(context));
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (double)(end.tv_sec - start.tv_sec) * 1e3 + (double)(end.tv_nsec - start.tv_nsec) / 1e6;
}

static void a_gpu_passes_and_the_cpu_has_no_test(void **) {
    if (on_cpu())
        return expect_error(lf_self_test(context), LF_ERROR_ARGUMENT, "for GPUs");
    double first = timed_self_test(), again = timed_self_test();
    print_message("%s passed in %.2f ms, and again in %.2f ms\n", tested->name, first, again);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_gpu_passes_and_the_cpu_has_no_test)};
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
