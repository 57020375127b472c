/* Launching users' kernels. */
#include "probes.h"
#include "support/fixture.h"

#include <string.h>

extern lf_module probes, emulated_probes, portable_probes;

static const lf_blocks one = {1, 1, 1};

static lf_status launch(lf_module *module, const char *kernel, lf_blocks blocks,
                        size_t shared_bytes, const lf_tensor *words, int64_t count) {
    probe arguments = {words->data, (uint32_t)count};
    return lf_module_launch(context, module, kernel, blocks, shared_bytes, &arguments,
                            sizeof arguments);
}

static lf_kernel_info describe(const char *kernel) {
    lf_kernel_info info = {sizeof info};
    succeed(lf_module_describe(context, &probes, kernel, &info));
    return info;
}

static uint32_t *counting(int64_t count, bool down) {
    uint32_t *words = host_memory((size_t)count * sizeof *words);
    for (int64_t i = 0; i < count; i++)
        words[i] = (uint32_t)(down ? count - 1 - i : i);
    return words;
}

static void each_build_of_a_file_has_its_own_definitions_and_targets(void **) {
    lf_tensor *words = blank(LF_U32, SHAPE(2));
    succeed(launch(&probes, "report_build", one, 0, words, 0));
    expect(words, 7, sizeof "a 'b'");
    lf_status status = launch(&emulated_probes, "report_build", one, 0, words, 0);
    if (on_emulator()) {
        succeed(status);
        expect(words, 9, 1);
    } else {
        expect_error(status, LF_ERROR_UNAVAILABLE, "emulated_probes was built without the target");
    }
    status = launch(&portable_probes, "report_build", one, 0, words, 0);
    if (tested->device.kind == LF_DEVICE_CUDA && strstr(lf_embedded_targets(), "ptx80")) {
        succeed(status);
        expect(words, 11, 1);
    } else {
        expect_error(status, LF_ERROR_UNAVAILABLE, "portable_probes was built without the target");
    }
}

static void a_kernel_describes_itself(void **) {
    lf_device_info device = {sizeof device};
    succeed(lf_device_describe(tested->device, &device));
    assert_int_equal(describe("report_build").threads[0], 2 * device.wave_size);
    lf_kernel_info info = describe("report_places");
    assert_memory_equal(info.threads, ((int32_t[]){5, 3, 2}), sizeof info.threads);
    assert_int_equal(info.argument_bytes, sizeof(probe));
    expect_error(lf_module_describe(context, &probes, "add_one", &(lf_kernel_info){}),
                 LF_ERROR_ARGUMENT, "info->size is 0");
}

static void grids_and_blocks_have_three_dimensions(void **) {
    enum { THREADS = 4 * 2 * 3 * 5 * 3 * 2 };
    const uint32_t extents[] = {5, 3, 2, 4, 2, 3};
    uint32_t expected[THREADS] = {};
    for (uint32_t rank = 0; rank < THREADS; rank++)
        for (uint32_t axis = 0, rest = rank; axis < 6; rest /= extents[axis++])
            expected[rank] |= rest % extents[axis] << 4 * axis;
    lf_tensor *words = blank(LF_U32, SHAPE(THREADS));
    succeed(launch(&probes, "report_places", (lf_blocks){4, 2, 3}, 0, words, 0));
    expect_items(words, expected);
}

static void a_kernel_may_have_all_the_shared_memory_and_no_more(void **) {
    size_t spare = describe("fill_shared").most_shared_bytes;
    size_t all = describe("add_one").most_shared_bytes,
           declared = DECLARED_WORDS * sizeof(uint32_t);
    assert_true(on_emulator() || spare == all - declared);
    int64_t count = (int64_t)(all / sizeof(uint32_t));
    lf_tensor *words = blank(LF_U32, SHAPE(count));
    expect_error(launch(&probes, "fill_shared", one, spare + 1, words, 0), LF_ERROR_UNAVAILABLE,
                 "bytes of shared memory");
    expect_error(launch(&probes, "fill_shared", one, 1ULL << 32, words, 0), LF_ERROR_UNAVAILABLE,
                 "needs 4294967296 bytes");
    assert_true(is_blank(words));
    succeed(launch(&probes, "fill_shared", one, all - declared, words, count - DECLARED_WORDS));
    expect_items(words, counting(count, true));
}

static void a_block_of_1024_threads_gets_few_enough_registers(void **) {
    enum { COUNT = HEAVY_THREADS * HEAVY_WORDS };
    lf_tensor *words = tensor_of(LF_U32, SHAPE(COUNT), counting(COUNT, false));
    succeed(launch(&probes, "reverse_heavily", one, 0, words, 0));
    expect_items(words, counting(COUNT, true));
}

/* The kernel starts on the items that the scan writes last. */
static void a_kernel_waits_for_the_library(void **) {
    int64_t count = on_emulator() ? 1 << 12 : 1 << 20;
    lf_tensor *ones = filled(LF_U32, SHAPE(count), 1), *words = blank(LF_U32, SHAPE(count));
    const uint32_t *expected = counting(count + 2, false) + 2;
    for (int round = 0; round < 5; round++) {
        succeed(lf_scan(context, LF_SUM, ones, words, nullptr));
        succeed(launch(&probes, "add_one", (lf_blocks){count / 256, 1, 1}, 0, words, count));
        expect_items(words, expected);
    }
}

static void a_dry_run_checks_and_runs_nothing(void **) {
    lf_tensor *words = blank(LF_U32, SHAPE(2));
    succeed(lf_context_set_dry_run(context, true));
    succeed(launch(&probes, "report_build", one, 0, words, 0));
    expect_error(launch(&probes, "nothing", one, 0, words, 0), LF_ERROR_ARGUMENT, "no kernel");
    succeed(lf_context_set_dry_run(context, false));
    assert_true(is_blank(words));
}

static void wrong_launches_are_refused(void **) {
    lf_tensor *words = blank(LF_U32, SHAPE(2));
    const lf_blocks grids[] = {{0, 1, 1},         {1},           {1, 1, -1},
                               {1LL << 31, 1, 1}, {1, 65536, 1}, {1, 1, (1LL << 32) + 1}};
    for (size_t i = 0; i < LF_LENGTH(grids); i++)
        expect_error(launch(&probes, "report_build", grids[i], 0, words, 0), LF_ERROR_ARGUMENT,
                     "but a grid has 1 to");
    expect_error(launch(&probes, "report", one, 0, words, 0), LF_ERROR_ARGUMENT,
                 "probes has no kernel \"report\"; it has report_build, report_places");
    expect_error(lf_module_launch(context, &probes, "report_build", one, 0, &words->data, 8),
                 LF_ERROR_ARGUMENT, "argument_bytes is 8, but report_build takes 16");
    expect_error(lf_module_launch(context, &probes, "report_build", one, 0, nullptr, 16),
                 LF_ERROR_ARGUMENT, "arguments is null");
    expect_error(launch(nullptr, "add_one", one, 0, words, 0), LF_ERROR_ARGUMENT, "module is null");
    expect_error(launch(&probes, nullptr, one, 0, words, 0), LF_ERROR_ARGUMENT, "kernel is null");
    lf_context *cpu = open_backend(&reference_backend);
    expect_error(lf_module_launch(cpu, &probes, "add_one", one, 0, &(probe){}, sizeof(probe)),
                 LF_ERROR_UNAVAILABLE, "a CPU context launches no kernels");
    lf_context_destroy(cpu);
    assert_true(is_blank(words));
}

static bool runs_kernels(const backend *target) { return target->device.kind != LF_DEVICE_CPU; }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_build_of_a_file_has_its_own_definitions_and_targets),
        cmocka_unit_test(a_kernel_describes_itself),
        cmocka_unit_test(grids_and_blocks_have_three_dimensions),
        cmocka_unit_test(a_kernel_may_have_all_the_shared_memory_and_no_more),
        cmocka_unit_test(a_block_of_1024_threads_gets_few_enough_registers),
        cmocka_unit_test(a_kernel_waits_for_the_library),
        cmocka_unit_test(a_dry_run_checks_and_runs_nothing),
        cmocka_unit_test(wrong_launches_are_refused),
    };
    return run_on_backends(tests, LF_LENGTH(tests), runs_kernels);
}
