/* What only a vendor's driver has: graphs, and pointers that it can place. */
#include "support/driver.h"
#include "user/probes.h"

enum { ATTACH_GLOBAL = 1, SEGMENTS = 3 };

/* Calls that need scratch, counters and the fault word, each with an output of its own. */
enum { CALLS = 16 };

extern lf_module fingerprint, probes;

typedef struct workload {
    lf_tensor *input, *table, *offsets, *outputs[CALLS];
    lf_tensor *halves, *bytes, *nibbles, *block_scales, *scale; /* between two calls */
} workload;

static workload make_workload(int64_t items, uint64_t seed) {
    workload self = {fractions(LF_F32, SHAPE(items), seed)};
    self.table = view_of(self.input, 0, SHAPE(items / 8, 8), nullptr);
    self.offsets = tensor_of(LF_I64, SHAPE(SEGMENTS + 1), (int64_t[]){0, 5, items / 3, items});
    const dimensions shapes[CALLS] = {SCALAR,       SHAPE(items), SHAPE(8),     SHAPE(SEGMENTS),
                                      SHAPE(items), SCALAR,       SHAPE(items), SHAPE(items),
                                      SHAPE(items), SHAPE(items), SHAPE(8),     SHAPE(items),
                                      SHAPE(items), SHAPE(items), SHAPE(items), SHAPE(items)};
    for (int i = 0; i < CALLS; i++)
        self.outputs[i] = blank(LF_F32, shapes[i]);
    self.halves = blank(LF_BF16, SHAPE(items));
    self.bytes = blank(LF_E4M3FN, SHAPE(items));
    self.nibbles = retyped(blank(LF_U8, SHAPE(items)), LF_E2M1);
    self.block_scales = blank(LF_E4M3FN, SHAPE(items / 16));
    self.scale = blank(LF_F32, SCALAR);
    return self;
}

/* A scale for the whole tensor must be found anew in each replay. */
static void enqueue_formats(const workload *self, lf_tensor *const *outputs) {
    const lf_cast_options *at_random = CAST_OPTIONS(LF_STOCHASTIC, .seed = 5);
    succeed(lf_cast(context, self->input, self->halves, at_random));
    succeed(lf_math(context, LF_FUNCTION_TANH, self->halves, 1, self->halves));
    succeed(lf_cast(context, self->halves, outputs[0], nullptr));

    const lf_quantize_options *nvfp4 = QUANTIZE_OPTIONS(.tensor_scale = self->scale);
    succeed(lf_quantize(context, self->input, self->nibbles, self->block_scales, nvfp4));
    succeed(lf_dequantize(context, self->nibbles, self->block_scales, outputs[1], nvfp4));
    succeed(lf_quantize(context, self->input, self->bytes, self->scale, nullptr));
    succeed(lf_dequantize(context, self->bytes, self->scale, outputs[2], nullptr));
    lf_tensor *table = retyped(self->table, LF_E4M3FN);
    table->data = self->bytes->data;
    succeed(lf_reduce(context, LF_SUM, table, outputs[3], REDUCE_OPTIONS(AXES(0))));
}

/* The passes that a sort takes may depend on its keys, and its count on the device. */
static void enqueue_sorts(const workload *self, lf_tensor *const *outputs) {
    lf_tensor *count = view_of(self->offsets, SEGMENTS - 1, SCALAR, nullptr);
    lf_tensor *rows = view_of(outputs[3], 0, SHAPE(self->table->shape[0], 8), nullptr);
    succeed(lf_sort(context, self->input, outputs[0], nullptr));
    succeed(lf_argsort(context, self->input, nullptr, retyped(outputs[1], LF_I32),
                       SORT_OPTIONS(.offsets = self->offsets)));
    succeed(lf_sort_pairs(context, self->halves, self->input, nullptr, outputs[2],
                          SORT_OPTIONS(.count = count)));
    succeed(lf_sort(context, self->table, rows, SORT_OPTIONS(.axis = 1)));
    const lf_tensor columns[] = {*self->halves, *self->input, *outputs[0]};
    succeed(lf_argsort_columns(context, columns, 3, nullptr, retyped(outputs[4], LF_I32), nullptr));
}

static void enqueue(const workload *self) {
    lf_tensor *const *outputs = self->outputs;
    succeed(lf_reduce(context, LF_SUM, self->input, outputs[0], nullptr));
    succeed(lf_scan(context, LF_SUM, self->input, outputs[1], nullptr));
    succeed(lf_reduce(context, LF_VAR, self->table, outputs[2], REDUCE_OPTIONS(AXES(0))));
    succeed(lf_reduce(context, LF_SUM, self->input, outputs[3],
                      REDUCE_OPTIONS(.offsets = self->offsets)));
    succeed(
        lf_scan(context, LF_SUM, self->input, outputs[4], SCAN_OPTIONS(.offsets = self->offsets)));

    /* A user's operator and kernel. */
    const void *words = self->input->data;
    int64_t count = items_of(self->input);
    succeed(lf_reduce_custom(context, &fingerprint, words, outputs[5]->data, count, 4, nullptr));
    succeed(lf_scan_custom(context, &fingerprint, words, outputs[6]->data, count, 4, nullptr));
    succeed(lf_module_launch(context, &probes, "add_one", (lf_blocks){count / 256, 1, 1}, 0,
                             &(probe){outputs[6]->data, (uint32_t)count}, sizeof(probe)));
    enqueue_formats(self, outputs + 7);
    enqueue_sorts(self, outputs + 11);
}

/* Each replay has new data, and follows eager calls that are larger than any before. */
static void capture_and_replay(bool dry_run) {
    int64_t items = setting("LANEFOLD_TEST_SIZE", 2) == 0 ? 1 << 15 : 1 << 20;
    uint64_t growth = items == 1 << 20 ? 2 : 1; /* bits, for each replay */
    use_own_stream();
    workload captured = make_workload(items, 0);
    if (dry_run) {
        succeed(lf_context_set_dry_run(context, true));
        enqueue(&captured);
        succeed(lf_context_set_dry_run(context, false));
    }
    size_t reserved = lf_context_scratch_bytes(context), nodes;
    begin_capture();
    enqueue(&captured);
    void *graph = end_capture(&nodes);
    assert_true(!dry_run || lf_context_scratch_bytes(context) == reserved);
    assert_true(is_blank(captured.outputs[0]));
    for (uint64_t replay = 1; replay <= 3; replay++) {
        workload eager = make_workload(items, replay),
                 larger = make_workload(items << growth * replay, 9);
        enqueue(&eager);
        enqueue(&larger);
        store(captured.input, fetch(eager.input));
        DRIVER(cuGraphLaunch(graph, own_stream));
        for (int i = 0; i < CALLS; i++)
            expect_items(captured.outputs[i], fetch(eager.outputs[i]));
    }
    DRIVER(cuGraphExecDestroy(graph));
}

/* First, so that the capture also has to load the modules. */
static void a_graph_needs_no_dry_run(void **) { capture_and_replay(false); }
static void after_a_dry_run_a_capture_allocates_nothing(void **) { capture_and_replay(true); }

static void a_small_reduction_is_one_launch(void **) {
    use_own_stream();
    for (int items = 1 << 5; items <= 1 << 17; items <<= 4) {
        lf_tensor *input = filled(LF_F32, SHAPE(items), 1), *sum = blank(LF_F32, SCALAR);
        size_t nodes;
        succeed(lf_context_set_dry_run(context, true));
        succeed(lf_reduce(context, LF_SUM, input, sum, nullptr));
        succeed(lf_context_set_dry_run(context, false));
        begin_capture();
        succeed(lf_reduce(context, LF_SUM, input, sum, nullptr));
        void *graph = end_capture(&nodes);
        DRIVER(cuGraphLaunch(graph, own_stream));
        expect(sum, items);
        assert_int_equal(nodes, 1);
        DRIVER(cuGraphExecDestroy(graph));
    }
}

static void a_pointer_of_the_wrong_device_is_refused(void **) {
    lf_tensor *input = filled(LF_F32, SHAPE(4), 1), *output = blank(LF_F32, SCALAR);
    lf_tensor false_input = *input, host_output = *output;
    false_input.data = (float[4]){};
    expect_error(lf_reduce(context, LF_SUM, &false_input, output, nullptr), LF_ERROR_ARGUMENT,
                 "is on cpu");
    assert_true(is_blank(output));

    lf_context *cpu = open_backend(&reference_backend);
    false_input.data = input->data;
    host_output.data = &(float){};
    false_input.device = host_output.device = reference_backend.device;
    expect_error(lf_reduce(cpu, LF_SUM, &false_input, &host_output, nullptr), LF_ERROR_ARGUMENT,
                 on_hip() ? "is on hip:0" : "is on cuda:0");
    lf_context_destroy(cpu);
    expect(reduced(LF_SUM, input, nullptr), 4);
}

static void pinned_memory_serves_as_an_output(void **) {
    use_own_stream();
    lf_tensor output = {.device = {on_hip() ? LF_DEVICE_HIP_HOST : LF_DEVICE_CUDA_HOST},
                        .type = LF_F32};
    DRIVER(cuMemHostAlloc(&output.data, sizeof(float), 0));
    succeed(lf_reduce(context, LF_SUM, filled(LF_F32, SHAPE(5000), 1), &output, nullptr));
    succeed(lf_synchronize(context));
    assert_true(*(float *)output.data == 5000);
    DRIVER(cuMemFreeHost(output.data));
}

static void managed_memory_serves_both_sides(void **) {
    use_own_stream();
    lf_tensor items = *blank(LF_F32, SHAPE(3));
    DRIVER(cuMemAllocManaged(&items.data, 3 * sizeof(float), ATTACH_GLOBAL));
    store(&items, (float[]){1, 2, 3});
    succeed(lf_scan(context, LF_SUM, &items, &items, nullptr));
    succeed(lf_synchronize(context));

    lf_context *cpu = open_backend(&reference_backend);
    items.device = reference_backend.device;
    succeed(lf_scan(cpu, LF_SUM, &items, &items, nullptr));
    lf_context_destroy(cpu);
    assert_memory_equal(items.data, ((float[]){1, 4, 10}), 3 * sizeof(float));
    DRIVER(cuMemFree_v2(items.data));
}

static void the_other_vendors_pinned_memory_is_refused(void **) {
    lf_tensor *input = filled(LF_F32, SHAPE(4), 1);
    input->device = (lf_device){on_hip() ? LF_DEVICE_CUDA_HOST : LF_DEVICE_HIP_HOST};
    expect_error(lf_reduce(context, LF_SUM, input, blank(LF_F32, SCALAR), nullptr),
                 LF_ERROR_ARGUMENT, "input is on the host");
}

static void hip_refuses_a_grid_of_too_many_threads(void **) {
    if (!on_hip())
        skip();
    dimensions rows = SHAPE(1 << 24, 1 << 17);
    lf_tensor *input = view_of(filled(LF_U8, SHAPE(1 << 17), 1), 0, rows, (int64_t[]){0, 1});
    lf_tensor *output = blank(LF_U8, SHAPE(1 << 24));
    expect_error(lf_reduce(context, LF_MAX, input, output, REDUCE_OPTIONS(AXES(1))),
                 LF_ERROR_ARGUMENT, "fewer than 2^32 threads");
    assert_true(is_blank(output));
}

/* A framework's first call may come in a capture. Opening a device, where there is a second, must
 * leave that whole, self-test and all. */
static void a_device_can_be_opened_during_a_capture(void **) {
    use_own_stream();
    int32_t count;
    size_t nodes;
    succeed(lf_device_count(tested->device.kind, &count));
    begin_capture();
    succeed(lf_device_describe((lf_device){tested->device.kind, count - 1},
                               &(lf_device_info){sizeof(lf_device_info)}));
    expect_error(lf_self_test(context), LF_ERROR_ARGUMENT, "cannot be captured");
    DRIVER(cuGraphExecDestroy(end_capture(&nodes)));
    assert_int_equal(nodes, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_graph_needs_no_dry_run),
        cmocka_unit_test(after_a_dry_run_a_capture_allocates_nothing),
        cmocka_unit_test(a_small_reduction_is_one_launch),
        cmocka_unit_test(a_pointer_of_the_wrong_device_is_refused),
        cmocka_unit_test(pinned_memory_serves_as_an_output),
        cmocka_unit_test(managed_memory_serves_both_sides),
        cmocka_unit_test(the_other_vendors_pinned_memory_is_refused),
        cmocka_unit_test(hip_refuses_a_grid_of_too_many_threads),
        cmocka_unit_test(a_device_can_be_opened_during_a_capture),
    };
    return run_on_backends(tests, LF_LENGTH(tests), is_gpu);
}
