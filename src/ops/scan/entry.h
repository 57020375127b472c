/* The checks of a scan, for an operation that is made of one. */
#pragma once

#include "ops/scan/plan.h"

#include <lanefold/scan.h>

/* Checks the operator and the types, and chooses the variant. */
lf_status lf_scan_rule_make(lf_operator op, lf_type input, lf_type output,
                            const lf_scan_options *options, lf_scan_rule *rule,
                            lf_variant *variant);

/* Refuses an output of another shape, or one that meets the input without being it. */
lf_status lf_scan_check_output(const lf_view *input, const lf_view *output);
