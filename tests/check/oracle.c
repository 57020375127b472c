/* The checker's oracles agree with literal values, with MPFR's own rounding, and with each other.
 * Its lists hold what they promise. */
#include "inputs/list.h"
#include "oracle/binary.h"
#include "oracle/function.h"
#include "oracle/place.h"
#include "support/unit.h"

#include <math.h>
#include <stdlib.h>

int test_sweeps(void);

static uint64_t cast(double value, lf_type type, lf_rounding rounding, bool saturate,
                     uint32_t random) {
    format from = format_of(LF_F64), to = format_of(type);
    place at = locate_code(&to, &from, __builtin_bit_cast(uint64_t, value));
    return code_at(&to, at, rounding, saturate, random);
}

static void literal_results(void **) {
    const struct {
        double value;
        lf_type type;
        uint64_t code;
        lf_rounding rounding;
        bool saturate;
        uint32_t random;
    } rows[] = {
        {9, LF_E5M2, 0x48},
        {0.25, LF_E2M1, 0},
        {1.25, LF_E2M1, 2},
        {5, LF_E2M1, 6},
        {NAN, LF_E2M1, 7},
        {1 + 0x1p-11 + 0x1p-40, LF_F16, 0x3C01},
        {450, LF_E4M3FN, 0x7E},
        {-465, LF_E4M3FN, 0x7F},
        {-INFINITY, LF_E4M3FN, 0xFE, .saturate = true},
        {1e9, LF_E5M2, 0x7B, LF_DOWN},
        {INFINITY, LF_E5M2, 0x7C, LF_DOWN},
        {-1e-9, LF_E4M3FNUZ, 0},
        {240, LF_E4M3FNUZ, 0x7F},
        {57344, LF_E5M2FNUZ, 0x7F},
        {7.5, LF_E2M3, 0x1F},
        {-0.0625, LF_E3M2, 0x21},
        {3, LF_E8M0, 129},
        {1e-60, LF_E8M0, 0, LF_UP},
        {-1, LF_E8M0, 0xFF},
        {0x1p-127, LF_BF16, 0x0040},
        {1.5, LF_I8, 2},
        {-1.5, LF_I4, 0xF, LF_UP},
        {-1e30, LF_I64, 1ULL << 63},
        {1.25, LF_U8, 1, LF_STOCHASTIC, .random = 0xBFFFFFFF},
        {1.25, LF_U8, 2, LF_STOCHASTIC, .random = 0xC0000000},
    };
    for (size_t i = 0; i < LENGTH(rows); i++)
        assert_int_equal(
            cast(rows[i].value, rows[i].type, rows[i].rounding, rows[i].saturate, rows[i].random),
            rows[i].code);
    format half = format_of(LF_F16);
    assert_int_equal(function_result(&half, LF_FUNCTION_FMA, (uint16_t[]){0x520B, 0x00E9, 0x2FF6}),
                     0x3001);
    assert_int_equal(function_result(&half, LF_FUNCTION_MUL, (uint16_t[]){0xBC00, 0, 0}), 0x8000);
    assert_int_equal(function_result(&half, LF_FUNCTION_EXP, (uint16_t[]){0x3C00, 0, 0}), 0x4170);
}

static input_list list_of(lf_check_task task) {
    input_list list;
    assert_int_equal(list_inputs(&task, &(lf_check_options){.seed = 5}, &list), LF_OK);
    return list;
}

static double value_of(const format *type, uint64_t code) {
    REAL(real);
    set_real(real, decode(*type, code));
    return mpfr_get_d(real, MPFR_RNDN);
}

/* As MPFR's manual has it: a precision, a range of exponents, and then the subnormals. */
static double emulate(const format *type, double value, mpfr_rnd_t mode) {
    mpfr_exp_t least = mpfr_get_emin(), most = mpfr_get_emax();
    mpfr_t real;
    mpfr_init2(real, type->fraction_bits + 1);
    mpfr_set_emin(2 - type->bias - (mpfr_exp_t)type->fraction_bits);
    mpfr_set_emax(type->bias + 1);
    mpfr_subnormalize(real, mpfr_set_d(real, value, mode), mode);
    mpfr_set_emin(least);
    mpfr_set_emax(most);
    double result = mpfr_get_d(real, MPFR_RNDN);
    mpfr_clear(real);
    return result;
}

static void places_round_as_mpfr_does(void **) {
    const lf_type types[] = {LF_F32, LF_F16, LF_BF16, LF_E5M2};
    const mpfr_rnd_t modes[] = {MPFR_RNDN, MPFR_RNDZ, MPFR_RNDU, MPFR_RNDD};
    for (size_t t = 0; t < LENGTH(types); t++) {
        format to = format_of(types[t]);
        input_list list = list_of((lf_check_task){LF_F64, types[t]});
        for (size_t i = 0; i < list.count; i++) {
            double value = __builtin_bit_cast(double, list.codes[0][i]);
            place at = locate_code(&to, &list.format, list.codes[0][i]);
            for (lf_rounding mode = 0; mode < LENGTH(modes) && !isnan(value); mode++)
                assert_int_equal(
                    __builtin_bit_cast(uint64_t, emulate(&to, value, modes[mode])),
                    __builtin_bit_cast(uint64_t, value_of(&to, code_at(&to, at, mode, false, 0))));
        }
        free_list(&list);
    }
}

static void the_integer_oracle_agrees_with_mpfr(void **) {
    for (int bfloat = 0; bfloat < 2; bfloat++) {
        lf_type type = bfloat ? LF_BF16 : LF_F16;
        input_list list = list_of((lf_check_task){type, type, LF_FUNCTION_ADD});
        for (lf_function function = 1; lf_function_describe(function); function++) {
            size_t step = function <= LF_FUNCTION_DIV ? 3 : 37;
            for (size_t i = 0; i < list.count && lf_function_describe(function)->inputs == 2;
                 i += step) {
                uint16_t a = (uint16_t)list.codes[0][i], b = (uint16_t)list.codes[1][i];
                assert_int_equal(binary_result(half_format_of(type), function, a, b),
                                 function_result(&list.format, function, (uint16_t[]){a, b, 0}));
            }
        }
        free_list(&list);
    }
}

static int order_codes(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void assert_listed_with_neighbours(const input_list *list, double value) {
    if (list->format.bits == 32 && (isinf((float)value) || value < 0x1p-148))
        return;
    uint64_t middle = list->format.bits == 32 ? __builtin_bit_cast(uint32_t, (float)value)
                                              : __builtin_bit_cast(uint64_t, value);
    for (uint64_t code = middle - 1; code <= middle + 1; code++)
        for (int negative = 0; negative < 2; negative++) {
            uint64_t wanted = code | (negative ? list->format.sign : 0);
            assert_non_null(
                bsearch(&wanted, list->codes[0], list->count, sizeof wanted, order_codes));
        }
}

static double value_at(const format *type, uint64_t rank) {
    number value = number_at(*type, rank);
    return ldexp((double)value.significand, value.exponent);
}

static void lists_visit_every_boundary(void **) {
    for (int wide = 0; wide < 2; wide++)
        for (const lf_type *type = every_type; *type; type++) {
            format to = format_of(*type);
            if (to.bits > 16)
                continue;
            input_list list = list_of((lf_check_task){wide ? LF_F64 : LF_F32, *type});
            qsort(list.codes[0], list.count, sizeof *list.codes[0], order_codes);
            for (uint64_t rank = 0; rank <= to.largest; rank++) {
                assert_listed_with_neighbours(&list,
                                              (value_at(&to, rank) + value_at(&to, rank + 1)) / 2);
                assert_listed_with_neighbours(&list, value_at(&to, rank + 1));
            }
            free_list(&list);
        }
}

static void lists_of_narrow_types_hold_every_code(void **) {
    for (const lf_type *type = every_type; *type; type++) {
        uint32_t bits = format_of(*type).stored_bits;
        if (bits > 16)
            continue;
        input_list list = list_of((lf_check_task){*type, LF_F32});
        qsort(list.codes[0], list.count, sizeof *list.codes[0], order_codes);
        for (uint64_t code = 0; code >> bits == 0; code++)
            assert_non_null(bsearch(&code, list.codes[0], list.count, sizeof code, order_codes));
        free_list(&list);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(literal_results),
        cmocka_unit_test(places_round_as_mpfr_does),
        cmocka_unit_test(the_integer_oracle_agrees_with_mpfr),
        cmocka_unit_test(lists_visit_every_boundary),
        cmocka_unit_test(lists_of_narrow_types_hold_every_code),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr) + test_sweeps() > 0;
}
