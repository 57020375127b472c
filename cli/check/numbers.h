/* lanefold check formats and math: are casts and functions correctly rounded on a device? */
#pragma once

#include "arguments/options.h"

#include <lanefold/check.h>

#include <jansson.h>

/* What the options ask for. A filter that is 0, or for `rounding` and `saturate` -1, takes all. */
typedef struct number_settings {
    lf_type from, to;
    lf_function function;
    int32_t rounding, saturate;
    const char *name;       /* of the subjects */
    const char *validators; /* as typed */
    bool full, native;
    uint64_t seed;
} number_settings;

flag_reader read_validators; /* const char *, which it checks */

/* The casts, or the functions, that were chosen. */
typedef struct number_check {
    const char *title; /* "formats" or "math" */
    const number_settings *settings;
    const char *device;
    lf_check_validator validators[LF_CHECK_LANES];
    lf_check_subject *subjects;
    lf_check_report *reports;
    size_t count, failures; /* of subjects */
    double seconds;
} number_check;

/* There may be none. */
number_check choose_numbers(const number_settings *settings, lf_device device,
                            const lf_device_info *info, bool functions);
void check_numbers(number_check *self, lf_device device);
void free_numbers(number_check *self);

typedef struct check_text {
    char text[256];
} check_text;

/* "exact", or "ulp:1,ulp:2" if the lanes differ. */
check_text validators_to_text(const lf_check_validator validators[LF_CHECK_LANES]);

/* The command that checks one subject again. */
check_text repeat_subject(const number_check *self, const lf_check_subject *subject);

int32_t operand_count(const lf_check_task *task);

/* With `each`, every subject has a line however many there are. */
void print_numbers_table(const number_check *self, bool each);
json_t *numbers_to_json(const number_check *self);
