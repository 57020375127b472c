/* The names of the roundings. */
#include <lanefold/cast.h>

#include "core/arithmetic.h"
#include "core/error.h"
#include "core/words.h"

static const char *const names[][4] = {
    [LF_NEAREST_EVEN] = {"nearest_even", "nearest", "rne", "rn"},
    [LF_TOWARD_ZERO] = {"toward_zero", "towards_zero", "rtz", "rz"},
    [LF_UP] = {"up", "upward", "ceil", "ru"},
    [LF_DOWN] = {"down", "downward", "floor", "rd"},
    [LF_STOCHASTIC] = {"stochastic", "sr"},
};

const char *lf_rounding_name(lf_rounding rounding) {
    return (size_t)rounding < LF_LENGTH(names) ? names[rounding][0] : nullptr;
}

lf_status lf_rounding_parse(const char *text, lf_rounding *rounding) {
    LF_REQUIRE(text);
    LF_REQUIRE(rounding);
    for (size_t i = 0; i < LF_LENGTH(names); i++)
        for (size_t j = 0; j < LF_LENGTH(names[i]); j++)
            if (lf_word_matches(text, names[i][j])) {
                *rounding = (lf_rounding)i;
                return LF_OK;
            }
    return LF_FAIL(LF_ERROR_ARGUMENT,
                   "\"%.64s\" is not a rounding that Lanefold has; those are nearest_even, "
                   "toward_zero, up, down and stochastic",
                   text);
}
