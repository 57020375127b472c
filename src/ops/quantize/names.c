/* The names of the schemes, the scale rules and the layouts. */
#include <lanefold/quantize.h>

#include "core/arithmetic.h"
#include "core/error.h"
#include "core/words.h"

static const struct {
    lf_scheme scheme;
    const char *alias;
} schemes[] = {
    {{"mxfp8", LF_E4M3FN, LF_E8M0, 32}, "mxfp8_e4m3"},
    {{"mxfp8_e5m2", LF_E5M2, LF_E8M0, 32}},
    {{"mxfp6", LF_E2M3, LF_E8M0, 32}, "mxfp6_e2m3"},
    {{"mxfp6_e3m2", LF_E3M2, LF_E8M0, 32}},
    {{"mxfp4", LF_E2M1, LF_E8M0, 32}, "mxfp4_e2m1"},
    {{"nvfp4", LF_E2M1, LF_E4M3FN, 16, true}},
    {{"fp8", LF_E4M3FN, LF_F32, LF_PER_TENSOR}, "fp8_e4m3"},
    {{"fp8_e5m2", LF_E5M2, LF_F32, LF_PER_TENSOR}},
    {{"fp8_e4m3fnuz", LF_E4M3FNUZ, LF_F32, LF_PER_TENSOR}},
    {{"fp8_e5m2fnuz", LF_E5M2FNUZ, LF_F32, LF_PER_TENSOR}},
    {{"int8", LF_I8, LF_F32, LF_PER_TENSOR}, "i8"},
    {{"int4", LF_I4, LF_F32, LF_PER_TENSOR}, "i4"},
};

lf_status lf_scheme_parse(const char *text, const lf_scheme **scheme) {
    LF_REQUIRE(text);
    LF_REQUIRE(scheme);
    for (size_t i = 0; i < LF_LENGTH(schemes); i++)
        if (lf_word_matches(text, schemes[i].scheme.name) ||
            lf_word_matches(text, schemes[i].alias)) {
            *scheme = &schemes[i].scheme;
            return LF_OK;
        }
    return LF_FAIL(LF_ERROR_ARGUMENT,
                   "\"%.64s\" is not a quantised format; those are mxfp8, mxfp8_e5m2, mxfp6, "
                   "mxfp6_e3m2, mxfp4, nvfp4, fp8, fp8_e5m2, fp8_e4m3fnuz, fp8_e5m2fnuz, int8 and "
                   "int4",
                   text);
}

/* A choice of two, each with its name and its aliases. */
enum { CHOICES = 2, SPELLINGS = 3 };
typedef const char *const choice[CHOICES][SPELLINGS];

static choice rules = {[LF_SCALE_FLOOR] = {"floor"}, [LF_SCALE_UP] = {"up", "ceil", "round_up"}};
static choice layouts = {[LF_ROW_MAJOR] = {"row_major"}, [LF_TILED] = {"tiled", "swizzled"}};

static lf_status choose(const char *text, const char *what, choice names, unsigned *chosen) {
    LF_REQUIRE(text);
    for (unsigned i = 0; i < CHOICES; i++)
        for (int j = 0; j < SPELLINGS; j++)
            if (lf_word_matches(text, names[i][j])) {
                *chosen = i;
                return LF_OK;
            }
    return LF_FAIL(LF_ERROR_ARGUMENT, "\"%.64s\" is not a %s; those are %s and %s", text, what,
                   names[0][0], names[1][0]);
}

const char *lf_scale_rule_name(lf_scale_rule rule) {
    return (unsigned)rule < CHOICES ? rules[rule][0] : nullptr;
}

const char *lf_scale_layout_name(lf_scale_layout layout) {
    return (unsigned)layout < CHOICES ? layouts[layout][0] : nullptr;
}

lf_status lf_scale_rule_parse(const char *text, lf_scale_rule *rule) {
    LF_REQUIRE(rule);
    return choose(text, "scale rule", rules, rule);
}

lf_status lf_scale_layout_parse(const char *text, lf_scale_layout *layout) {
    LF_REQUIRE(layout);
    return choose(text, "layout of scales", layouts, layout);
}
