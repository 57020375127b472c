/* Verifying and timing any operation on generated data. */
#pragma once

#include "arguments/values.h"
#include "profile/generate.h"
#include "run/operation.h"

typedef struct profile_settings {
    array input; /* its type and shape */
    const char *offsets;
    device_choice device;
    fill_pattern pattern;
    bool for_product; /* see fill */
    bool verify, time, dump, json;
} profile_settings;

/* Adds the options that every profiler takes to those of `line`, and parses them all. A type
 * that `self` already has for the input is the default. */
void read_profile_settings(command_line *line, int argc, char **argv, profile_settings *self);

flag_reader read_numbered_type; /* lf_type, from its name or ckProfiler's number */
flag result_type_option(lf_type *type);

/* Returns the exit status. */
int profile(const operation *op, const profile_settings *settings);
