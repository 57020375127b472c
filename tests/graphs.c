/* Cases of every family, captured in graphs. A replay must give what the call itself does. */
#include "cases/place.h"
#include "support/driver.h"

static void *capture(const test_case *call, const placement *placed) {
    succeed(lf_context_set_dry_run(context, true));
    succeed(call_case(call, context, placed));
    succeed(lf_context_set_dry_run(context, false));
    size_t reserved = lf_context_scratch_bytes(context), nodes;
    begin_capture();
    succeed(call_case(call, context, placed));
    void *graph = end_capture(&nodes);
    if (lf_context_scratch_bytes(context) != reserved)
        fail_msg("a capture allocated after a dry run of %s", describe_case(call).text);
    return graph;
}

static lf_status replay(const test_case *call, const placement *placed, void *graph,
                        const void *input, void *const *results) {
    succeed(
        lf_copy(context, placed->memory[INPUT], input, allocation_bytes(&call->layouts[INPUT])));
    succeed(copy_outputs(call, context, placed->memory, call->contents));
    DRIVER(cuGraphLaunch(graph, own_stream));
    lf_status status = lf_synchronize(context);
    succeed(copy_outputs(call, context, results, placed->memory));
    succeed(lf_synchronize(context));
    return status;
}

/* A first replay on zeros leaves other totals in scratch than the second needs. */
static void check(case_name name) {
    test_case call;
    placement placed = {};
    case_text problem;
    void *expected[OPERANDS] = {}, *actual[OPERANDS] = {};
    draw_case((uint64_t)setting("LANEFOLD_TEST_SEED", 1), name, &call);
    for (operand i = OUTPUT; i < OPERANDS; i++) {
        expected[i] = host_memory(allocation_bytes(&call.layouts[i]));
        actual[i] = host_memory(allocation_bytes(&call.layouts[i]));
    }
    void *zeros = host_memory(allocation_bytes(&call.layouts[INPUT]));
    succeed(place_case(&call, context, tested->device, &placed));
    succeed(run_case(&call, context, &placed, expected));

    void *graph = capture(&call, &placed);
    lf_status status = replay(&call, &placed, graph, zeros, actual);
    assert_true(status == LF_OK || status == LF_ERROR_DATA); /* zeros may not fit the outputs */
    succeed(replay(&call, &placed, graph, call.contents[INPUT], actual));
    if (results_differ(&call, expected, actual, &problem))
        fail_msg("%s\n  in %s", problem.text, describe_case(&call).text);

    DRIVER(cuGraphExecDestroy(graph));
    release_placement(&placed);
    free_case(&call);
    for (int held = 2 * (OPERANDS - OUTPUT) + 1; held > 0; held--)
        free_newest_host_memory();
}

static void replays_give_what_calls_do(void **) {
    bool large = setting("LANEFOLD_TEST_SIZE", 2) > 0;
    for (const family *const *each = families; *each; each++) {
        use_own_stream(); /* and a new context, which lets go of the captures' scratch */
        for (int number = 0; number < (large ? 3 : 1) * operation_count(*each); number++) {
            check((case_name){*each, SMALL, number});
            if (large)
                check((case_name){*each, LARGE, number});
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(replays_give_what_calls_do)};
    return run_on_backends(tests, LF_LENGTH(tests), is_gpu);
}
