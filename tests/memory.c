/* Scratch memory: its bound, the caller's allocator, and running out. */
#include "cases/operators.h"
#include "cases/place.h"
#include "support/fixture.h"

#include <inttypes.h>
#include <string.h>

typedef struct ledger {
    bool refuse;
    int requests;
    size_t held;
} ledger;

static void *lend(void *user, size_t bytes, void *) {
    ledger *self = user;
    void *memory = nullptr;
    self->requests++;
    if (!self->refuse && lf_allocate(context, bytes, &memory) == LF_OK)
        self->held += bytes;
    return memory;
}

static void take_back(void *user, void *memory, size_t bytes, void *) {
    ((ledger *)user)->held -= bytes;
    lf_free(context, memory);
}

static void a_failing_allocator_does_no_harm(void **) {
    enum { ITEMS = 1 << 20 };
    for (int scans = 0; scans < 2; scans++) {
        ledger books = {.refuse = true};
        backend lending = *tested;
        lending.options.allocator = &(lf_allocator){lend, take_back, &books};
        lf_context *borrower = open_backend(&lending);
        lf_tensor *input = filled(LF_F32, SHAPE(ITEMS), 1);
        lf_tensor *output = blank(LF_F32, scans ? SHAPE(ITEMS) : SHAPE(1));
        for (int attempt = 0; attempt < 2; attempt++, books.refuse = false) {
            lf_status status = scans ? lf_scan(borrower, LF_SUM, input, output, nullptr)
                                     : lf_reduce(borrower, LF_SUM, input, output, nullptr);
            /* The CPU may need no scratch for this. */
            if (books.refuse && (books.requests > 0 || !on_cpu())) {
                expect_error(status, LF_ERROR_MEMORY, "allocator has no memory");
                assert_true(is_blank(output));
            } else {
                succeed(status);
            }
        }
        expect(view_of(output, items_of(output) - 1, SCALAR, nullptr), ITEMS);
        assert_int_equal(lf_context_scratch_bytes(borrower), books.held);
        lf_context_destroy(borrower);
        assert_int_equal(books.held, 0);
    }
}

/* Or AddressSanitizer would stop the program at the allocation that is meant to fail. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
LF_API const char *__asan_default_options(void) { return "allocator_may_return_null=1"; }

static void too_large_an_allocation_is_an_error(void **) {
    void *memory = &memory;
    expect_error(lf_allocate(context, 1ULL << 55, &memory), LF_ERROR_MEMORY,
                 "36028797018963968 bytes");
    assert_null(memory);
    expect(reduced(LF_SUM, filled(LF_F32, SHAPE(4), 1), nullptr), 4);
}

static void a_dry_run_checks_and_writes_nothing(void **) {
    lf_tensor *input = filled(LF_F32, SHAPE(100000), 1), *output = blank(LF_F32, SHAPE(100000));
    succeed(lf_context_set_dry_run(context, true));
    succeed(lf_scan(context, LF_SUM, input, output, nullptr));
    succeed(lf_reduce(context, LF_SUM, input, view_of(output, 0, SCALAR, nullptr), nullptr));
    expect_error(lf_reduce(context, LF_SUM, input, output, nullptr), LF_ERROR_ARGUMENT, "shape");
    succeed(lf_context_set_dry_run(context, false));
    assert_true(is_blank(output));
}

/* Compares whole allocations, so it sees outputs that are written in place, and scales too. */
static void no_dry_run_of_any_family_writes(void **) {
    for (const family *const *each = families; *each; each++)
        for (int64_t number = 0; number < 60; number++) {
            test_case drawn;
            placement placed = {};
            void *after[OPERANDS] = {};
            case_text problem;
            draw_case(1, (case_name){*each, SMALL, number}, &drawn);
            succeed(place_case(&drawn, context, tested->device, &placed));
            for (operand i = OUTPUT; i < OPERANDS; i++)
                after[i] = host_memory(allocation_bytes(&drawn.layouts[i]));
            succeed(copy_outputs(&drawn, context, placed.memory, drawn.contents));
            succeed(lf_context_set_dry_run(context, true));
            succeed(call_case(&drawn, context, &placed));
            succeed(lf_context_set_dry_run(context, false));
            succeed(copy_outputs(&drawn, context, after, placed.memory));
            succeed(lf_synchronize(context));
            if (results_differ(&drawn, drawn.contents, after, &problem))
                fail_msg("%s\n  in %s", problem.text, describe_case(&drawn).text);
            release_placement(&placed);
            free_case(&drawn);
        }
}

static size_t scratch_bound(size_t input_bytes, size_t segments) {
    return input_bytes / 50 + 8 * segments + (4U << 20);
}

static size_t bound_of(const test_case *call) {
    const layout *input = &call->layouts[INPUT], *offsets = &call->layouts[BOUNDS];
    size_t segments = is_float(offsets->type) ? 0 : (size_t)offsets->shape[0];
    if (!call->name.family->scratch)
        return scratch_bound(bytes_of(input->type, (size_t)item_count(input)), segments);
    if (tested->options.reference)
        return SIZE_MAX;
    return call->name.family->scratch(call) + scratch_bound(0, segments);
}

/* A context is renewed once it holds more than the least bound, which would hide a later excess. */
static void every_family_keeps_the_bound_on_scratch(void **) {
    if (is_gpu(tested))
        skip();
    placement nowhere = place_nowhere(tested->device);
    int64_t calls = setting("LANEFOLD_TEST_SIZE", 2) < 2 ? 300 : 3000;
    for (const family *const *each = families; *each; each++)
        for (int64_t number = 0; number < calls; number++) {
            test_case call;
            imagine_case(1, *each, number, &call);
            succeed(lf_context_set_dry_run(context, true));
            succeed(call_case(&call, context, &nowhere));
            size_t used = lf_context_scratch_bytes(context);
            if (used >= bound_of(&call))
                fail_msg("%zu bytes for %s", used, describe_case(&call).text);
            free_case(&call);
            if (used < scratch_bound(0, 0))
                continue;
            lf_context_destroy(context);
            context = open_backend(tested);
        }
}

/* Dry runs reserve the scratch of calls on inputs that are never read, here of 1 GiB. */
enum { INPUT_BITS = 30 };
static int excesses;

static void count_excess(lf_operator op, bool scans, const lf_tensor *input, const lf_tensor *spare,
                         int32_t axis, const lf_tensor *offsets) {
    lf_context *fresh = open_backend(tested);
    const lf_reduce_options *options = REDUCE_OPTIONS(AXES(axis), .offsets = offsets);
    dimensions shape;
    succeed(lf_reduce_shape(input, options, false, &shape.rank, shape.lengths));
    lf_tensor *output = view_of(spare, 0, shape, nullptr);
    output->type = op == LF_ARGMAX ? LF_I64 : LF_F64;
    succeed(lf_context_set_dry_run(fresh, true));
    succeed(scans ? lf_scan(fresh, op, input, input, SCAN_OPTIONS(.axis = axis, .offsets = offsets))
                  : lf_reduce(fresh, op, input, output, options));
    size_t used = lf_context_scratch_bytes(fresh),
           segments = offsets ? (size_t)offsets->shape[0] - 1 : 0;
    lf_context_destroy(fresh);
    if (used < scratch_bound(1U << INPUT_BITS, segments))
        return;
    print_error("%zu bytes for the %s %s of %s: %zu segments, or lines of %" PRId64
                " items %" PRId64 " apart\n",
                used, lf_operator_name(op), scans ? "scan" : "reduction", lf_type_name(input->type),
                segments, input->shape[axis], offsets ? 1 : input->shape[2]);
    excesses++;
}

static void count_excesses(const lf_tensor *input, const lf_tensor *spare, int32_t axis,
                           const lf_tensor *offsets) {
    count_excess(LF_VAR, false, input, spare, axis, offsets);
    count_excess(LF_ARGMAX, false, input, spare, axis, offsets);
    count_excess(LF_SUM, true, input, spare, axis, offsets);
}

/* Narrow items have the most scratch to a byte. Lines end just past a power of two. */
static void scratch_stays_within_its_bound(void **) {
    lf_tensor *memory = tensor_of(LF_U8, SHAPE(1 << INPUT_BITS), nullptr);
    lf_tensor *spare = tensor_of(LF_U8, SHAPE(1 << INPUT_BITS), nullptr);
    excesses = 0;
    for (int halves = 0; halves < 2; halves++) {
        int64_t items = 1 << (INPUT_BITS - halves);
        memory->type = halves ? LF_F16 : LF_U8;
        for (int64_t length = 9; length < items; length = 2 * length - 1)
            for (int64_t inner = 1; inner < 64 * (items / length); inner *= 64) {
                int64_t across = LF_MINIMUM(inner, items / length);
                dimensions shape = SHAPE(items / length / across, length, across);
                count_excesses(view_of(memory, 0, shape, nullptr), spare, 1, nullptr);
            }
        for (int64_t segments = 1; segments <= 1 << 20; segments *= 32) {
            int64_t *offsets = host_memory((size_t)(segments + 1) * sizeof *offsets);
            for (int64_t i = 0; i <= segments; i++)
                offsets[i] = items / segments * i;
            count_excesses(view_of(memory, 0, SHAPE(items), nullptr), spare, 0,
                           tensor_of(LF_I64, SHAPE(segments + 1), offsets));
        }
    }
    assert_int_equal(excesses, 0);
}

/* Lines that share their items take no room in a stage, but each needs room for its totals. A dry
 * run fails if a kernel asks for more shared memory than the device has. */
static void overlapping_lines_fit_in_shared_memory(void **) {
    static const int64_t strides[][2] = {{1, 0}, {0, 1}, {1, 1}, {0, 0}};
    lf_tensor *memory = tensor_of(LF_I32, SHAPE(1 << 16), nullptr);
    lf_tensor *spare = tensor_of(LF_I64, SHAPE(1 << 27), nullptr);
    succeed(lf_context_set_dry_run(context, true));
    for (size_t i = 0; i < LF_LENGTH(strides); i++)
        for (int64_t length = 3; length < 6000; length += length / 2) {
            dimensions shape = SHAPE(length, 20000);
            succeed(lf_scan(context, LF_SUM, view_of(memory, 0, shape, strides[i]),
                            view_of(spare, 0, shape, nullptr), nullptr));
        }
    succeed(lf_context_set_dry_run(context, false));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failing_allocator_does_no_harm),
        cmocka_unit_test(too_large_an_allocation_is_an_error),
        cmocka_unit_test(a_dry_run_checks_and_writes_nothing),
        cmocka_unit_test(no_dry_run_of_any_family_writes),
        cmocka_unit_test(every_family_keeps_the_bound_on_scratch),
        cmocka_unit_test(scratch_stays_within_its_bound),
        cmocka_unit_test(overlapping_lines_fit_in_shared_memory),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
