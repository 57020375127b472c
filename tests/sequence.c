/* Adjacent difference and find first against literal values, and bad input. */
#include "support/ordered.h"

#define DIFFERENCE(...) (&(lf_difference_options){sizeof(lf_difference_options), __VA_ARGS__})
#define FIND(...) (&(lf_find_options){sizeof(lf_find_options), __VA_ARGS__})
#define refuse(call, words) expect_error(call, LF_ERROR_ARGUMENT, words)
#define refuse_type(call, words) expect_error(call, LF_ERROR_TYPE, words)

static lf_tensor *differences(const lf_tensor *input, dimensions shape,
                              const lf_difference_options *options) {
    lf_tensor *output = filled(input->type, shape, 1);
    succeed(lf_adjacent_difference(context, input, output, options));
    return output;
}

static void the_lone_item_is_copied_or_dropped(void **) {
    lf_tensor *squares = vector_of(LF_I32, NUMBERS(1, 4, 9, 16)),
              *three = filled(LF_I64, SCALAR, 3);
    expect(differences(squares, SHAPE(4), nullptr), 1, 3, 5, 7);
    expect(differences(squares, SHAPE(3), nullptr), 3, 5, 7);
    expect(differences(squares, SHAPE(4), DIFFERENCE(.right = true)), -3, -5, -7, 16);
    expect(differences(squares, SHAPE(3), DIFFERENCE(.right = true)), -3, -5, -7);
    expect(differences(squares, SHAPE(4), DIFFERENCE(.right = true, .count = three)), -3, -5, 9, 1);
    expect(differences(squares, SHAPE(3), DIFFERENCE(.count = three)), 3, 5, 1);
    lf_tensor *square = view_of(squares, 0, SHAPE(2, 2), nullptr);
    expect(differences(square, SHAPE(1, 2), nullptr), 8, 12);
    expect(differences(square, SHAPE(2, 2), DIFFERENCE(.axis = -1)), 1, 3, 9, 7);
}

static void each_type_has_its_own_arithmetic(void **) {
    expect(differences(vector_of(LF_I8, NUMBERS(-128, 127, -128)), SHAPE(2), nullptr), -1, 1);
    expect(differences(tensor_of(LF_BOOL, SHAPE(4), (uint8_t[]){2, 128, 0, 0}), SHAPE(3), nullptr),
           0, 1, 0);
    expect(differences(vector_of(LF_F16, NUMBERS(-1, 2048, INFINITY, INFINITY)), SHAPE(3), nullptr),
           2048, INFINITY, NAN);
    expect(differences(vector_of(LF_F32, NUMBERS(0, -0.0, 0x1p-149, 0x1p-148)), SHAPE(3), nullptr),
           -0.0, 0x1p-149, 0x1p-149);
    lf_tensor *odd_nans = tensor_of(LF_F32, SHAPE(2), (uint32_t[]){0xFF800001, 0xFF800001});
    expect_items(differences(odd_nans, SHAPE(2), nullptr), ((uint32_t[]){0xFF800001, 0x7FC00000}));
}

/* Each has many boxes, and threads that share an axis. */
static void in_place_is_as_out_of_place(void **) {
    int64_t items = on_emulator() ? 30000 : on_cpu() ? 300000 : 30000000;
    const int64_t widths[] = {1, 3, 2500};
    lf_tensor *line = fractions(LF_F32, SHAPE(items), 1), *output = blank(LF_F32, SHAPE(items));
    for (size_t i = 0; i < 2 * LF_LENGTH(widths); i++) {
        dimensions shape = SHAPE(items / widths[i / 2], widths[i / 2]);
        lf_tensor *input = view_of(line, 0, shape, nullptr);
        const lf_difference_options *options = DIFFERENCE(.right = i % 2);
        succeed(
            lf_adjacent_difference(context, input, view_of(output, 0, shape, nullptr), options));
        succeed(lf_adjacent_difference(context, input, input, options));
        expect_items(line, fetch(output));
        free_newest_host_memory();
    }
}

static void wrong_differences(void **) {
    lf_tensor *input = filled(LF_U8, SHAPE(6), 1), *output = blank(LF_U8, SHAPE(6));
    refuse(lf_adjacent_difference(context, input, nullptr, nullptr), "output is null");
    refuse(lf_adjacent_difference(context, input, output, DIFFERENCE(.axis = -2)), "axis -2");
    refuse(lf_adjacent_difference(context, input, view_of(output, 0, SHAPE(4), nullptr), nullptr),
           "or be one shorter on axis 0");
    refuse(lf_adjacent_difference(context, output, view_of(output, 0, SHAPE(5), nullptr), nullptr),
           "overlaps input");
    refuse_type(lf_adjacent_difference(context, input, retyped(output, LF_I8), nullptr),
                "output has type i8");
    refuse_type(
        lf_adjacent_difference(context, retyped(input, LF_E5M2), retyped(output, LF_E5M2), nullptr),
        "no arithmetic");
    expect_bad_data(lf_adjacent_difference(context, input, output,
                                           DIFFERENCE(.count = filled(LF_I32, SCALAR, 7))),
                    "count is 7", "count was negative or past");
    assert_true(is_blank(output));
}

static lf_tensor *first(const lf_tensor *input, lf_condition condition,
                        const lf_find_options *options) {
    lf_tensor *index = blank(LF_I64, SCALAR);
    succeed(lf_find_first(context, input, &condition, index, options));
    return index;
}

static lf_condition compared(lf_comparison comparison, const void *value) {
    return (lf_condition){.comparison = comparison, .value = value};
}

static void the_first_that_passes_or_the_length(void **) {
    lf_tensor *items = vector_of(LF_F32, NUMBERS(-0.0, NAN, 3, -1, 3));
    expect(first(items, compared(LF_EQUAL, &(float){0}), nullptr), 0);
    expect(first(items, compared(LF_NOT_EQUAL, &(float){0}), nullptr), 1);
    expect(first(items, compared(LF_GREATER, &(float){0}), nullptr), 2);
    expect(first(items, compared(LF_GREATER, &(float){3}), nullptr), 5);
    expect(first(items, compared(LF_LESS, &(float){0}), FIND(.count = filled(LF_I32, SCALAR, 2))),
           2);
    expect(first(blank(LF_F32, SHAPE(0)), compared(LF_LESS, &(float){0}), nullptr), 0);
    expect(first(items, (lf_condition){{vector_of(LF_U8, NUMBERS(0, 0, 0, 128, 1))}}, nullptr), 3);
    lf_tensor *bitmap = vector_of(LF_U8, NUMBERS(0x21, 0x0A));
    expect(first(items, (lf_condition){{bitmap, true, 6}}, nullptr), 3);
    expect(first(view_of(items, 0, SHAPE(2), nullptr), (lf_condition){{bitmap, true, 6}}, nullptr),
           2);
}

/* Each find adds an earlier item, so that later ones are found too, by other blocks or threads. */
static void the_lowest_of_many_places(void **) {
    int64_t items = on_emulator() ? 1000000 : on_cpu() ? 5000000 : 100000000;
    lf_tensor *bytes = filled(LF_I8, SHAPE(items), -3);
    for (int64_t place = items - 1; place > 0; place = place * 2 / (on_emulator() ? 25 : 5)) {
        store(view_of(bytes, place, SCALAR, nullptr), &(int8_t){-2});
        expect(first(bytes, compared(LF_GREATER, &(int8_t){-3}), nullptr), (double)place);
    }
}

static void wrong_finds(void **) {
    lf_tensor *items = filled(LF_U8, SHAPE(6), 1), *index = blank(LF_I32, SCALAR);
    lf_condition mask = {{items}}, comparison = compared(LF_EQUAL, &(uint8_t){1});
    refuse(lf_find_first(context, items, nullptr, index, nullptr), "condition is null");
    refuse(lf_find_first(context, items, &mask, nullptr, nullptr), "index is null");
    refuse(lf_find_first(context, view_of(items, 0, SHAPE(2, 3), nullptr), &comparison, index,
                         nullptr),
           "input must have rank 1");
    refuse(lf_find_first(context, view_of(items, 0, SHAPE(5), nullptr), &mask, index, nullptr),
           "mask has shape (6)");
    refuse_type(lf_find_first(context, view_of(items, 0, SHAPE(1LL << 31), (int64_t[]){0}),
                              &comparison, index, nullptr),
                "index is i32");
    expect_bad_data(
        lf_find_first(context, items, &mask, index, FIND(.count = filled(LF_I64, SCALAR, -1))),
        "count is -1", "count was negative or past");
    assert_true(is_blank(index));
}

static void past_32_bits(void **) {
    skip_unless_on_a_card();
    int64_t length = (1LL << 32) + 5;
    lf_tensor *line = filled(LF_U8, SHAPE(length), 1), *steps = blank(LF_U8, SHAPE(length - 1));
    store(view_of(line, length - 2, SHAPE(2), nullptr), (uint8_t[]){3, 8});
    succeed(lf_adjacent_difference(context, line, steps, nullptr));
    expect(first(steps, (lf_condition){{steps}}, nullptr), 0x1p32 + 2);
    lf_tensor *backwards = view_of(line, length - 1, SHAPE(length), (int64_t[]){-1});
    succeed(lf_adjacent_difference(context, backwards, backwards, DIFFERENCE(.right = true)));
    expect(view_of(line, length - 3, SHAPE(3), nullptr), 0, 2, 5);
    expect(reduced(LF_SUM, line, nullptr), 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_lone_item_is_copied_or_dropped),
        cmocka_unit_test(each_type_has_its_own_arithmetic),
        cmocka_unit_test(in_place_is_as_out_of_place),
        cmocka_unit_test(wrong_differences),
        cmocka_unit_test(the_first_that_passes_or_the_length),
        cmocka_unit_test(the_lowest_of_many_places),
        cmocka_unit_test(wrong_finds),
        cmocka_unit_test(past_32_bits),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
