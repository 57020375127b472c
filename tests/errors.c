/* Bad input gets an error that names its cause, leaves outputs alone, and leaves the context
 * usable. */
#include "support/fixture.h"

static lf_tensor *table, *row, *same_shape;

static void make_operands(void) {
    table = filled(LF_F32, SHAPE(2, 3), 1);
    row = blank(LF_F32, SHAPE(3));
    same_shape = blank(LF_F32, SHAPE(2, 3));
}

static void expect_no_harm(void) {
    assert_true(is_blank(row) && is_blank(same_shape));
    expect(reduced(LF_SUM, table, nullptr), 6);
}

#define refuse(call, words) expect_error(call, LF_ERROR_ARGUMENT, words)

static lf_status sum(const lf_tensor *input, const lf_tensor *output,
                     const lf_reduce_options *options) {
    return lf_reduce(context, LF_SUM, input, output, options);
}

static lf_status scan(const lf_tensor *input, const lf_tensor *output,
                      const lf_scan_options *options) {
    return lf_scan(context, LF_SUM, input, output, options);
}

static void wrong_axes_and_shapes(void **) {
    make_operands();
    refuse(sum(table, row, REDUCE_OPTIONS(AXES(2))), "axis 2 is out of range");
    refuse(sum(table, row, REDUCE_OPTIONS(AXES(-3))), "axis -3 is out of range");
    refuse(sum(table, row, REDUCE_OPTIONS(AXES(0, 0))), "axis 0 is listed twice");
    refuse(sum(table, row, REDUCE_OPTIONS(AXES(1, -1))), "axis 1 is listed twice");
    refuse(sum(table, row, REDUCE_OPTIONS(.axis_count = 1)), "axes is null");
    refuse(sum(table, row, REDUCE_OPTIONS(AXES(1))),
           "output has shape (3), but reducing (2, 3) gives (2)");
    refuse(scan(table, same_shape, SCAN_OPTIONS(.axis = INT32_MIN)), "axis -2147483648");
    refuse(scan(table, row, nullptr), "output has shape (3), but input has shape (2, 3)");
    lf_tensor *empty = view_of(table, 0, SHAPE(0, 3), nullptr);
    refuse(lf_reduce(context, LF_MAX, empty, row, REDUCE_OPTIONS(AXES(0))), "is empty");
    expect_no_harm();
}

static void expect_bad_input(const lf_tensor *input, lf_status status, const char *words) {
    expect_error(sum(input, row, REDUCE_OPTIONS(AXES(0))), status, words);
    expect_error(scan(input, same_shape, nullptr), status, words);
}

static void malformed_tensors(void **) {
    make_operands();
    const struct {
        dimensions shape;
        const int64_t *strides;
        const char *words;
    } views[] = {
        {SHAPE(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 3), nullptr, "rank 13"},
        {SHAPE(-2, 3), nullptr, "negative length -2"},
        {SHAPE(1LL << 32, 1LL << 32), nullptr, "overflows"},
        {SHAPE(0, INT64_MAX, INT64_MAX), nullptr, "overflows"},
        {SHAPE(2, 3), (int64_t[]){INT64_MAX, 1}, "overflows"},
        {SHAPE(2, 3), (int64_t[]){1, INT64_MIN}, "overflows"},
    };
    for (size_t i = 0; i < LF_LENGTH(views); i++)
        expect_bad_input(view_of(table, 0, views[i].shape, views[i].strides), LF_ERROR_ARGUMENT,
                         views[i].words);
    lf_tensor bad[] = {*table, *table, *table, *table, *table};
    bad[0].data = nullptr;
    bad[1].shape = nullptr;
    bad[2].byte_offset = 2;
    bad[3].device = (lf_device){LF_DEVICE_CUDA, 7};
    bad[4].type = (lf_type)0x14005; /* DLPack's complex64 */
    expect_bad_input(nullptr, LF_ERROR_ARGUMENT, "input is null");
    expect_bad_input(&bad[0], LF_ERROR_ARGUMENT, "null data");
    expect_bad_input(&bad[1], LF_ERROR_ARGUMENT, "null shape");
    expect_bad_input(&bad[2], LF_ERROR_ARGUMENT, "not aligned for f32");
    expect_bad_input(&bad[3], LF_ERROR_ARGUMENT, "input is on cuda:7");
    expect_bad_input(&bad[4], LF_ERROR_TYPE, "code 5, 64 bits");
    refuse(sum(table, nullptr, nullptr), "output is null");
    refuse(lf_scan(nullptr, LF_SUM, table, same_shape, nullptr), "context is null");
    expect_no_harm();
}

static void overlapping_outputs(void **) {
    make_operands();
    const lf_reduce_options *down = REDUCE_OPTIONS(AXES(0));
    refuse(sum(table, view_of(table, 3, SHAPE(3), nullptr), down), "overlaps input");
    refuse(sum(table, view_of(row, 0, SHAPE(3), (int64_t[]){0}), down), "overlaps itself");
    refuse(lf_reduce_pair(context, LF_MIN, LF_MAX, table, row, row, down), "overlaps first_output");
    refuse(
        scan(view_of(table, 0, SHAPE(5), nullptr), view_of(table, 1, SHAPE(5), nullptr), nullptr),
        "overlaps input");
    refuse(scan(table, view_of(table, 0, SHAPE(2, 3), (int64_t[]){1, 2}), nullptr),
           "overlaps input");
    expect_no_harm();
}

static void wrong_operators_types_and_options(void **) {
    make_operands();
    const lf_reduce_options *down = REDUCE_OPTIONS(AXES(0));
    lf_tensor *integers = filled(LF_I32, SHAPE(2, 3), 1), *whole = blank(LF_I32, SHAPE(3));
    refuse(lf_reduce(context, (lf_operator)99, table, row, down), "op is 99");
    refuse(lf_scan(context, LF_MEAN, table, same_shape, nullptr), "not mean");
    refuse(lf_reduce_pair(context, LF_SUM, LF_MAX, table, row, blank(LF_F32, SHAPE(3)), down),
           "sum and max");
    expect_error(lf_reduce(context, LF_XOR, table, row, down), LF_ERROR_TYPE, "input is f32");
    expect_error(lf_reduce(context, LF_ARGMAX, table, row, down), LF_ERROR_TYPE, "needs i64");
    expect_error(lf_reduce(context, LF_MEAN, integers, whole, down), LF_ERROR_TYPE, "a float type");
    expect_error(sum(table, row, REDUCE_OPTIONS(AXES(0), .accumulator = LF_F16)), LF_ERROR_TYPE,
                 "cannot be f16");
    refuse(sum(integers, whole, REDUCE_OPTIONS(AXES(0), .scale = &(lf_scale){0.5, 0})),
           "alpha 0.5");
    refuse(sum(table, row, REDUCE_OPTIONS(AXES(0), .nan = (lf_nan_policy)5)), "nan is 5");
    refuse(sum(table, row, REDUCE_OPTIONS(AXES(0), .ddof = 1)), "ddof is 1");
    refuse(sum(table, row, &(lf_reduce_options){}), "size is 0");
    struct {
        lf_scan_options known;
        int64_t from_a_later_version;
    } later = {{sizeof later}, 1};
    refuse(scan(table, same_shape, &later.known), "lacks");
    later.from_a_later_version = 0;
    expect(scanned(LF_SUM, table, &later.known), 1, 1, 1, 2, 2, 2);
    assert_true(is_blank(whole));
    expect_no_harm();
}

static void malformed_offsets(void **) {
    make_operands();
    lf_tensor *line = view_of(table, 0, SHAPE(6), nullptr);
    lf_tensor *offsets = vector_of(LF_I32, NUMBERS(0, 2, 4, 6));
    refuse(sum(table, row, REDUCE_OPTIONS(.offsets = offsets)), "must have rank 1");
    refuse(sum(line, row, REDUCE_OPTIONS(.offsets = offsets, .count = offsets)), "both set");
    refuse(sum(line, row, REDUCE_OPTIONS(.count = offsets)), "must hold one item");
    refuse(sum(line, row, REDUCE_OPTIONS(.offsets = view_of(offsets, 0, SHAPE(0), nullptr))),
           "one more item");
    refuse(sum(line, row, REDUCE_OPTIONS(.offsets = view_of(offsets, 0, SHAPE(3), nullptr))),
           "gives (2)");
    expect_error(sum(line, row, REDUCE_OPTIONS(.offsets = line)), LF_ERROR_TYPE, "not f32");
    expect_no_harm();
}

/* The CPU sees bad data at once. A device tells the next call, and that call alone. */
static void expect_nothing_written(lf_status status, const lf_tensor *output, const char *words) {
    expect_bad_data(status, words);
    assert_true(is_blank(output));
}

static void bad_offsets_write_nothing(void **) {
    enum { SEGMENTS = 5000, LENGTH = 7, ITEMS = SEGMENTS * LENGTH };
    static const struct {
        int64_t index, value;
        bool scan_only;
    } flaws[] = {{0, -1},
                 {1, INT64_MIN},
                 {SEGMENTS / 2, 3},
                 {SEGMENTS / 2, INT64_MAX},
                 {SEGMENTS, ITEMS + 1},
                 {0, 1, true},
                 {SEGMENTS, ITEMS - 1, true}};
    lf_tensor *input = filled(LF_F32, SHAPE(ITEMS), 1), *sums = blank(LF_F32, SHAPE(SEGMENTS));
    lf_tensor *prefixes = blank(LF_F32, SHAPE(ITEMS)),
              *offsets = blank(LF_I64, SHAPE(SEGMENTS + 1));
    int64_t *values = host_memory((SEGMENTS + 1) * sizeof *values);
    for (int64_t i = 0; i <= SEGMENTS; i++)
        values[i] = i * LENGTH;
    for (size_t i = 0; i < LF_LENGTH(flaws); i++) {
        values[flaws[i].index] = flaws[i].value;
        store(offsets, values);
        values[flaws[i].index] = flaws[i].index * LENGTH;
        if (!flaws[i].scan_only)
            expect_nothing_written(sum(input, sums, REDUCE_OPTIONS(.offsets = offsets)), sums,
                                   "offsets[");
        expect_nothing_written(
            scan(input, prefixes, SCAN_OPTIONS(.offsets = offsets, .reverse = i % 2)), prefixes,
            "offsets[");
    }
    store(offsets, values);
    succeed(scan(input, prefixes, SCAN_OPTIONS(.offsets = offsets)));
    succeed(sum(prefixes, sums, REDUCE_OPTIONS(.offsets = offsets)));
    expect_items(sums, fetch(filled(LF_F32, SHAPE(SEGMENTS), 28)));
}

static void a_bad_count_writes_nothing(void **) {
    make_operands();
    lf_tensor *line = view_of(table, 0, SHAPE(3), nullptr), *one = view_of(row, 0, SCALAR, nullptr);
    for (int value = -1; value <= 4; value += 5) {
        lf_tensor *count = filled(LF_I32, SCALAR, value);
        expect_nothing_written(sum(line, one, REDUCE_OPTIONS(.count = count)), row, "count");
        expect_nothing_written(scan(line, row, SCAN_OPTIONS(.count = count)), row, "count");
        if (!on_emulator()) /* where a launch is sure to be over when its call returns */
            continue;
        succeed(sum(line, one, REDUCE_OPTIONS(.count = count)));
        expect_error(scan(table, same_shape, nullptr), LF_ERROR_DATA, "an earlier call");
    }
    expect_no_harm();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_axes_and_shapes),
        cmocka_unit_test(malformed_tensors),
        cmocka_unit_test(overlapping_outputs),
        cmocka_unit_test(wrong_operators_types_and_options),
        cmocka_unit_test(malformed_offsets),
        cmocka_unit_test(bad_offsets_write_nothing),
        cmocka_unit_test(a_bad_count_writes_nothing),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
