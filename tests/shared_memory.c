/* Every launch fits AMD's 64 KB of shared memory, which is all that emu64 has. A dry run plans a
 * call and checks its launches, so it can try far more and larger shapes than can be run. */
#include "cases/place.h"
#include "support/fixture.h"

/* Of each family. */
static int64_t plans(void) { return setting("LANEFOLD_TEST_SIZE", 2) < 2 ? 10000 : 100000; }

static void every_plan_fits(void **) {
    uint64_t seed = (uint64_t)setting("LANEFOLD_TEST_SEED", 1);
    placement nowhere = place_nowhere(tested->device);
    succeed(lf_context_set_dry_run(context, true));
    for (const family *const *each = families; *each; each++)
        for (int64_t number = 0, count = plans(); number < count; number++) {
            test_case imagined;
            imagine_case(seed, *each, number, &imagined);
            if (call_case(&imagined, context, &nowhere) != LF_OK)
                fail_msg("%s\n  in %s", lf_last_error(), describe_case(&imagined).text);
            free_case(&imagined);
        }
}

static bool has_amd_limits(const backend *self) {
    return self->device.kind == LF_DEVICE_EMULATOR && self->device.index == 64;
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_plan_fits)};
    return run_on_backends(tests, LF_LENGTH(tests), has_amd_limits);
}
