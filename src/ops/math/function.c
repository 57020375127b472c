/* The table of functions. */
#include <lanefold/math.h>

#include "core/arithmetic.h"
#include "core/error.h"
#include "core/words.h"

#include <stdio.h>

static const struct {
    lf_function_info info;
    const char *alias;
} functions[] = {
    [LF_FUNCTION_ADD] = {{"add", 2}},
    [LF_FUNCTION_SUB] = {{"sub", 2}, "subtract"},
    [LF_FUNCTION_MUL] = {{"mul", 2}, "multiply"},
    [LF_FUNCTION_DIV] = {{"div", 2}, "divide"},
    [LF_FUNCTION_FMA] = {{"fma", 3}},
    [LF_FUNCTION_ADD_SAT] = {{"add_sat", 2}},
    [LF_FUNCTION_SUB_SAT] = {{"sub_sat", 2}},
    [LF_FUNCTION_MUL_SAT] = {{"mul_sat", 2}},
    [LF_FUNCTION_FMA_SAT] = {{"fma_sat", 3}},
    [LF_FUNCTION_FMA_RELU] = {{"fma_relu", 3}},
    [LF_FUNCTION_NEG] = {{"neg", 1}, "negative"},
    [LF_FUNCTION_ABS] = {{"abs", 1}, "absolute"},
    [LF_FUNCTION_MIN] = {{"min", 2}, "minimum"},
    [LF_FUNCTION_MAX] = {{"max", 2}, "maximum"},
    [LF_FUNCTION_FMIN] = {{"fmin", 2}},
    [LF_FUNCTION_FMAX] = {{"fmax", 2}},
    [LF_FUNCTION_EQ] = {{"eq", 2, true}, "equal"},
    [LF_FUNCTION_NE] = {{"ne", 2, true}},
    [LF_FUNCTION_LT] = {{"lt", 2, true}, "less"},
    [LF_FUNCTION_LE] = {{"le", 2, true}, "less_equal"},
    [LF_FUNCTION_GT] = {{"gt", 2, true}, "greater"},
    [LF_FUNCTION_GE] = {{"ge", 2, true}, "greater_equal"},
    [LF_FUNCTION_EQU] = {{"equ", 2, true}},
    [LF_FUNCTION_NEU] = {{"neu", 2, true}, "not_equal"},
    [LF_FUNCTION_LTU] = {{"ltu", 2, true}},
    [LF_FUNCTION_LEU] = {{"leu", 2, true}},
    [LF_FUNCTION_GTU] = {{"gtu", 2, true}},
    [LF_FUNCTION_GEU] = {{"geu", 2, true}},
    [LF_FUNCTION_ISNAN] = {{"isnan", 1, true}},
    [LF_FUNCTION_ISINF] = {{"isinf", 1, true}},
    [LF_FUNCTION_CEIL] = {{"ceil", 1}},
    [LF_FUNCTION_FLOOR] = {{"floor", 1}},
    [LF_FUNCTION_TRUNC] = {{"trunc", 1}},
    [LF_FUNCTION_RINT] = {{"rint", 1}, "round"},
    [LF_FUNCTION_RCP] = {{"rcp", 1}, "reciprocal"},
    [LF_FUNCTION_SQRT] = {{"sqrt", 1}},
    [LF_FUNCTION_RSQRT] = {{"rsqrt", 1}},
    [LF_FUNCTION_EXP] = {{"exp", 1}},
    [LF_FUNCTION_EXP2] = {{"exp2", 1}},
    [LF_FUNCTION_EXP10] = {{"exp10", 1}},
    [LF_FUNCTION_LOG] = {{"log", 1}, "ln"},
    [LF_FUNCTION_LOG2] = {{"log2", 1}},
    [LF_FUNCTION_LOG10] = {{"log10", 1}},
    [LF_FUNCTION_SIN] = {{"sin", 1}},
    [LF_FUNCTION_COS] = {{"cos", 1}},
    [LF_FUNCTION_TANH] = {{"tanh", 1}},
};

const lf_function_info *lf_function_describe(lf_function function) {
    return function > 0 && function < LF_LENGTH(functions) ? &functions[function].info : nullptr;
}

lf_status lf_function_parse(const char *text, lf_function *function) {
    LF_REQUIRE(text);
    LF_REQUIRE(function);
    for (size_t i = 1; i < LF_LENGTH(functions); i++)
        if (lf_word_matches(text, functions[i].info.name) ||
            lf_word_matches(text, functions[i].alias)) {
            *function = (lf_function)i;
            return LF_OK;
        }
    char names[LF_LENGTH(functions) * 12], *end = names;
    for (size_t i = 1; i < LF_LENGTH(functions); i++)
        end += sprintf(end, i > 1 ? ", %.9s" : "%.9s", functions[i].info.name);
    return LF_FAIL(LF_ERROR_ARGUMENT, "\"%.64s\" is not a function that Lanefold has; those are %s",
                   text, names);
}
