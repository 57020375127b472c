#include "arguments/rounding.h"

#include "arguments/values.h"
#include "base/fail.h"

void read_rounding(const char *name, const char *text, void *target) {
    check_value(name, lf_rounding_parse(text, target));
}

void add_rounding_options(command_line *line, lf_cast_options *options) {
    const flag flags[] = {
        {"rounding", 0, "MODE", read_rounding, &options->rounding,
         "nearest_even (the default), toward_zero, up, down or stochastic"},
        {"seed", 0, "NUMBER", read_unsigned, &options->seed, "of stochastic rounding (default: 0)"},
        {"first-index", 0, "NUMBER", read_unsigned, &options->first_index,
         "round stochastically as if the first item had this index"},
        {},
    };
    add_options(line, flags);
}

void check_rounding(const lf_cast_options *options) {
    if (options->rounding != LF_STOCHASTIC && (options->seed || options->first_index))
        fail_usage("%s needs --rounding stochastic", options->seed ? "--seed" : "--first-index");
}
