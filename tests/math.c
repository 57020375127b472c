/* What the functions of f16 and bf16 mean, as literal values; and lf_math's layouts and refusals.
 * `lanefold check math` judges every input. */
#include "support/fixture.h"

#include <lanefold/formats.h>

#define CODES(...) ((uint16_t[]){__VA_ARGS__})
#define codes_of(type, ...)                                                                        \
    tensor_of(type, SHAPE(LF_LENGTH(CODES(__VA_ARGS__))), CODES(__VA_ARGS__))
#define INPUTS(...) (lf_tensor[]){__VA_ARGS__}, LF_LENGTH(((lf_tensor[]){__VA_ARGS__}))
#define OF(name, ...) applied(LF_FUNCTION_##name, INPUTS(__VA_ARGS__))
#define VALUES(...) (*vector_of(*type, NUMBERS(__VA_ARGS__)))
#define EACH_TYPE for (const lf_type *type = types; type < types + LF_LENGTH(types); type++)

static const lf_type types[] = {LF_F16, LF_BF16};
static const double INF = INFINITY;

static lf_tensor *applied(lf_function function, const lf_tensor *inputs, int32_t count) {
    dimensions shape;
    succeed(lf_math_shape(inputs, count, &shape.rank, shape.lengths));
    lf_tensor *output =
        blank(lf_function_describe(function)->compares ? LF_BOOL : inputs[0].type, shape);
    succeed(lf_math(context, function, inputs, count, output));
    return output;
}

static void arithmetic_keeps_signed_zeros(void **) {
    EACH_TYPE {
        lf_tensor a = VALUES(1.5, -1, -0.0, INF, NAN, 3), b = VALUES(0.25, 0, -0.0, -INF, 1, 3);
        expect(OF(ADD, a, b), 1.75, -1, -0.0, NAN, NAN, 6);
        expect(OF(SUB, a, b), 1.25, -1, 0, INF, NAN, 0);
        expect(OF(MUL, a, b), 0.375, -0.0, 0, -INF, NAN, 9);
        expect(OF(DIV, a, b), 6, -INF, NAN, NAN, NAN, 1);
        expect(OF(FMA, a, b, VALUES(1, -0.0, -0.0, INF, 0, -9)), 1.375, -0.0, 0, NAN, NAN, 0);
        expect(OF(NEG, b), -0.25, -0.0, 0, INF, -1, -3);
        expect(OF(ABS, a), 1.5, 1, 0, INF, NAN, 3);
        expect(OF(NEG, *codes_of(*type, 0x7F81, 0xFFFF)), NAN, NAN);
    }
}

static void fma_rounds_once(void **) {
    expect_items(
        OF(FMA, *codes_of(LF_F16, 0x520B), *codes_of(LF_F16, 0x00E9), *codes_of(LF_F16, 0x2FF6)),
        CODES(0x3001));
    /* The first two products tie. The next is past any f32, and the last is under any. */
    const lf_type *type = &(lf_type){LF_BF16};
    expect(OF(FMA, VALUES(7, 7, 0x1p64, 0x1p-100), VALUES(37, 37, 0x1p64, -0x1p-100),
              VALUES(0x1p-133, -0x1p-133, -0x1p127, 0)),
           260, 258, 0x1p127, -0.0);
}

static void subnormals_are_kept(void **) {
    EACH_TYPE {
        lf_tensor tiny = *codes_of(*type, 1, 3, 0x8005);
        expect_items(OF(ADD, tiny, tiny), CODES(2, 6, 0x800A));
        expect_items(OF(MUL, tiny, VALUES(0.5)), CODES(0, 2, 0x8002));
        expect_items(OF(DIV, tiny, VALUES(2)), CODES(0, 2, 0x8002));
        expect_items(OF(SIN, tiny), CODES(1, 3, 0x8005));
        expect(OF(CEIL, tiny), 1, 1, -0.0);
        double least = *type == LF_F16 ? -24 : -133;
        expect(OF(LOG2, *codes_of(*type, 1)), least);
        expect_items(OF(EXP2, VALUES(least, least - 1)), CODES(1, 0));
    }
}

static void clamped_forms(void **) {
    EACH_TYPE {
        lf_tensor a = VALUES(0.5, 2, -2, -0.0, NAN, INF), half = VALUES(0.5), zero = VALUES(-0.0);
        expect(OF(ADD_SAT, a, zero), 0.5, 1, 0, 0, 0, 1);
        expect(OF(SUB_SAT, half, a), 0, 0, 1, 0.5, 0, 0);
        expect(OF(MUL_SAT, a, half), 0.25, 1, 0, 0, 0, 1);
        expect(OF(FMA_SAT, a, half, half), 0.75, 1, 0, 0.5, 0, 1);
        expect(OF(FMA_RELU, a, VALUES(3), zero), 1.5, 6, 0, 0, NAN, INF);
    }
}

static void extrema_and_comparisons(void **) {
    EACH_TYPE {
        lf_tensor a = VALUES(-2, 2, 0, NAN, -INF, NAN), b = VALUES(-1, 1, -0.0, 3, NAN, NAN);
        expect(OF(MIN, a, b), -2, 1, -0.0, NAN, NAN, NAN);
        expect(OF(MAX, b, a), -1, 2, 0, NAN, NAN, NAN);
        expect(OF(FMIN, a, b), -2, 1, -0.0, 3, -INF, NAN);
        expect(OF(FMAX, a, b), -1, 2, 0, 3, -INF, NAN);
        expect(OF(EQ, a, b), 0, 0, 1, 0, 0, 0);
        expect(OF(NE, a, b), 1, 1, 0, 0, 0, 0);
        expect(OF(LT, a, b), 1, 0, 0, 0, 0, 0);
        expect(OF(LE, a, b), 1, 0, 1, 0, 0, 0);
        expect(OF(GT, a, b), 0, 1, 0, 0, 0, 0);
        expect(OF(GE, a, b), 0, 1, 1, 0, 0, 0);
        expect(OF(EQU, a, b), 0, 0, 1, 1, 1, 1);
        expect(OF(NEU, a, b), 1, 1, 0, 1, 1, 1);
        expect(OF(LTU, a, b), 1, 0, 0, 1, 1, 1);
        expect(OF(LEU, a, b), 1, 0, 1, 1, 1, 1);
        expect(OF(GTU, a, b), 0, 1, 0, 1, 1, 1);
        expect(OF(GEU, a, b), 0, 1, 1, 1, 1, 1);
        expect(OF(ISNAN, a), 0, 0, 0, 1, 0, 1);
        expect(OF(ISINF, a), 0, 0, 0, 0, 1, 0);
    }
}

static void unary_functions_at_their_edges(void **) {
    EACH_TYPE {
        lf_tensor halves = VALUES(1.5, 2.5, -0.5, -1.25, -INF, NAN);
        expect(OF(CEIL, halves), 2, 3, -0.0, -1, -INF, NAN);
        expect(OF(FLOOR, halves), 1, 2, -1, -2, -INF, NAN);
        expect(OF(TRUNC, halves), 1, 2, -0.0, -1, -INF, NAN);
        expect(OF(RINT, halves), 2, 2, -0.0, -1, -INF, NAN);
        lf_tensor edges = VALUES(0, -0.0, INF, -INF, NAN);
        expect(OF(RCP, edges), INF, -INF, 0, -0.0, NAN);
        expect(OF(SQRT, edges), 0, -0.0, INF, NAN, NAN);
        expect(OF(RSQRT, edges), INF, -INF, 0, NAN, NAN);
        expect(OF(EXP, edges), 1, 1, INF, 0, NAN);
        expect(OF(LOG, edges), -INF, -INF, INF, NAN, NAN);
        expect(OF(SIN, edges), 0, -0.0, NAN, NAN, NAN);
        expect(OF(COS, edges), 1, 1, NAN, NAN, NAN);
        expect(OF(TANH, edges), 0, -0.0, 1, -1, NAN);
        expect(OF(EXP10, VALUES(2, 3, 40)), 100, 1000, INF);
        expect(OF(LOG10, VALUES(1, 1000, -1)), 0, 3, NAN);
    }
}

static void results_that_an_f32_gets_wrong(void **) {
    /* The nearest f32 to each of these results is halfway between two f16. */
    expect_items(OF(EXP, *codes_of(LF_F16, 0x1F79, 0x25CF)), CODES(0x3C07, 0x3C17));
    expect_items(OF(SIN, *codes_of(LF_F16, 0x32B3)), CODES(0x32A7));
    expect_items(OF(LOG10, *codes_of(LF_F16, 0x57E1)), CODES(0x4033));
}

static void huge_angles(void **) {
    const lf_type *type = &(lf_type){LF_BF16};
    lf_tensor angles = VALUES(1, 65536, 0x1p100, -0x1.FEp127);
    expect(OF(SIN, angles), 0.83984375, 0.69140625, -0.87109375, 0.98828125);
    expect(OF(COS, angles), 0.5390625, -0.72265625, 0.48828125, 0.162109375);
}

static void lanes_of_pairs(void **) {
    uint32_t pair = lf_f32_to_pair(LF_F16, 1, -2), other = lf_pair_make(0x1111, 0x2222);
    assert_int_equal(pair, 0xC0003C00);
    assert_int_equal(lf_f32_to_pair(LF_BF16, -NAN, 1), 0x3F807FC0);
    assert_true(lf_pair_to_f32(LF_F16, pair).low == 1 && lf_pair_to_f32(LF_F16, pair).high == -2);
    assert_int_equal(lf_pair_broadcast(lf_pair_high(other)), 0x22222222);
    assert_int_equal(lf_pair_swap(other), 0x11112222);
    assert_int_equal(lf_pair_lows(pair, other), 0x11113C00);
    assert_int_equal(lf_pair_highs(pair, other), 0x2222C000);
    assert_int_equal(lf_pair_canonical(LF_F16, 0xFC01FC00), 0x7E00FC00);
    uint32_t less = lf_pair_lt(LF_F16, pair, other);
    assert_int_equal(lf_pair_mask(less), 0xFFFF0000);
    assert_int_equal(lf_pair_ones(LF_F16, less), 0x3C000000);
    assert_int_equal(lf_pair_select(less, pair, other), 0xC0001111);
    assert_false(lf_pair_both(less));
    assert_true(lf_pair_both(lf_pair_ne(LF_F16, pair, other)));
    assert_int_equal(lf_pair_fma(LF_F16, pair, pair, pair), 0x40004000);
    assert_int_equal(lf_half_sqrt(LF_BF16, 0x4080), 0x4000);
}

static void expect_pairs(lf_function function, const lf_tensor *inputs, uint32_t *const *pairs) {
    const lf_function_info *info = lf_function_describe(function);
    int64_t count = items_of(inputs);
    uint16_t *results = host_memory((size_t)count * sizeof *results);
    for (int64_t i = 0; i < count / 2; i++)
        ((uint32_t *)results)[i] =
            lf_pair_apply(inputs->type, function, pairs[0][i], pairs[1][i], pairs[2][i]);
    for (int64_t i = 0; info->compares && i < count; i++)
        ((uint8_t *)results)[i] = (uint8_t)results[i];
    expect_items(applied(function, inputs, info->inputs), results);
}

/* The CPU's loops take values, and a GPU's take pairs. */
static void every_function_gives_both_lanes_of_x_and_minus_x(void **) {
    enum { PAIRS = 1 << 15 };
    int64_t count = on_emulator() ? 1500 : PAIRS;
    uint32_t *pairs[3];
    for (uint32_t k = 0; k < LF_LENGTH(pairs); k++) {
        pairs[k] = host_memory(PAIRS * sizeof **pairs);
        for (uint32_t i = 0; i < PAIRS; i++) {
            uint16_t x = (uint16_t)(i * (20251 + 4002 * k));
            pairs[k][i] = lf_pair_make(x, x ^ 0x8000);
        }
    }
    EACH_TYPE {
        lf_tensor inputs[3];
        for (size_t k = 0; k < LF_LENGTH(inputs); k++)
            inputs[k] = *tensor_of(*type, SHAPE(count, 2), pairs[k]);
        for (lf_function function = 1; lf_function_describe(function); function++)
            expect_pairs(function, inputs, pairs);
    }
}

static void inputs_broadcast_with_any_strides(void **) {
    EACH_TYPE {
        lf_tensor six = VALUES(1, 2, 3, 4, 5, 6), row = VALUES(10, 20, 30);
        lf_tensor turned = *view_of(&six, 0, SHAPE(2, 3), (int64_t[]){1, 2});
        lf_tensor column = *view_of(&six, 1, SHAPE(2, 1), (int64_t[]){-1, 7});
        lf_tensor scalar = *view_of(&six, 2, SCALAR, nullptr);
        expect(OF(FMA, column, row, turned), 21, 43, 65, 12, 24, 36);
        expect(OF(GT, turned, scalar), 0, 0, 1, 0, 1, 1);
        expect(OF(SUB, scalar, scalar), 0);
        lf_tensor *wider = blank(*type, SHAPE(2, 3));
        succeed(lf_math(context, LF_FUNCTION_NEG, &row, 1, wider));
        expect(wider, -10, -20, -30, -10, -20, -30);
        lf_tensor *none = OF(ADD, *view_of(&six, 0, SHAPE(0, 1), nullptr), row);
        assert_true(none->shape[0] == 0 && none->shape[1] == 3);
    }
}

static void the_output_may_be_an_input(void **) {
    EACH_TYPE {
        lf_tensor *items = filled(*type, SHAPE(7, 1001), 3);
        succeed(lf_math(context, LF_FUNCTION_FMA, INPUTS(*items, VALUES(2), *items), items));
        expect_items(items, fetch(filled(*type, SHAPE(7, 1001), 9)));
        lf_tensor five = VALUES(1, 2, 3, 4, 5), *odd = view_of(&five, 4, SHAPE(3), (int64_t[]){-2});
        succeed(lf_math(context, LF_FUNCTION_MUL, INPUTS(*odd, *odd), odd));
        expect(&five, 1, 2, 9, 4, 25);
    }
}

static void bad_arguments_touch_nothing(void **) {
    lf_tensor *out = blank(LF_F16, SHAPE(2, 3)), a = *filled(LF_F16, SHAPE(2, 3), 1);
    lf_tensor two = *filled(LF_F16, SHAPE(2), 1), deep = *filled(LF_F16, SHAPE(1, 2, 3), 1);
    const lf_function add = LF_FUNCTION_ADD;
    const lf_status argument = LF_ERROR_ARGUMENT;
    expect_error(lf_math(context, 0, &a, 1, out), argument, "function is 0");
    expect_error(lf_math(context, add, &a, 1, out), argument, "count is 1, but add takes 2 inputs");
    expect_error(lf_math(context, add, nullptr, 2, out), argument, "inputs is null");
    expect_error(lf_math(context, add, INPUTS(a, a), nullptr), argument, "output is null");
    expect_error(lf_math(context, add, INPUTS(*filled(LF_F32, SCALAR, 1), a), out), LF_ERROR_TYPE,
                 "inputs[0] is f32, but add takes f16 or bf16");
    expect_error(lf_math(context, add, INPUTS(a, *filled(LF_BF16, SCALAR, 1)), out), LF_ERROR_TYPE,
                 "inputs[1] is bf16, but inputs[0] is f16");
    expect_error(lf_math(context, LF_FUNCTION_LT, INPUTS(a, a), out), LF_ERROR_TYPE,
                 "output is f16, but lt of f16 gives bool");
    expect_error(lf_math(context, add, INPUTS(a, two), out), argument,
                 "inputs[1] has shape (2), which does not broadcast to the output's (2, 3)");
    expect_error(lf_math(context, add, INPUTS(deep, a), out), argument, "(1, 2, 3)");
    expect_error(lf_math(context, add, INPUTS(a, *view_of(out, 0, SHAPE(3), nullptr)), out),
                 argument, "overlaps inputs[1]");
    assert_true(is_blank(out));
    dimensions shape;
    expect_error(lf_math_shape(INPUTS(a, deep, two), &shape.rank, shape.lengths), argument,
                 "inputs[0] has shape (2, 3) and inputs[2] has shape (2), which do not broadcast");
    expect_error(lf_math_shape(&a, 4, &shape.rank, shape.lengths), argument, "count is 4");
}

static void names_are_read_as_people_type_them(void **) {
    lf_function found;
    for (lf_function function = 1; lf_function_describe(function); function++) {
        succeed(lf_function_parse(lf_function_describe(function)->name, &found));
        assert_int_equal(found, function);
        assert_int_equal(lf_function_describe(function)->compares, lf_function_compares(function));
    }
    succeed(lf_function_parse(" FMA-sat\n", &found));
    assert_int_equal(found, LF_FUNCTION_FMA_SAT);
    succeed(lf_function_parse("not_equal", &found));
    assert_int_equal(found, LF_FUNCTION_NEU);
    expect_error(lf_function_parse("gelu", &found), LF_ERROR_ARGUMENT, "\"gelu\" is not");
    expect_error(lf_function_parse("", &found), LF_ERROR_ARGUMENT, "sin, cos, tanh");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_keeps_signed_zeros),
        cmocka_unit_test(fma_rounds_once),
        cmocka_unit_test(subnormals_are_kept),
        cmocka_unit_test(clamped_forms),
        cmocka_unit_test(extrema_and_comparisons),
        cmocka_unit_test(unary_functions_at_their_edges),
        cmocka_unit_test(results_that_an_f32_gets_wrong),
        cmocka_unit_test(huge_angles),
        cmocka_unit_test(lanes_of_pairs),
        cmocka_unit_test(every_function_gives_both_lanes_of_x_and_minus_x),
        cmocka_unit_test(inputs_broadcast_with_any_strides),
        cmocka_unit_test(the_output_may_be_an_input),
        cmocka_unit_test(bad_arguments_touch_nothing),
        cmocka_unit_test(names_are_read_as_people_type_them),
    };
    return run_on_backends(tests, LF_LENGTH(tests), nullptr);
}
