/* Sharing out the work of a check among threads. */
#pragma once

#include "common.h"

/* The arguments are valid, and the reports zeroed. */
lf_status run_all(lf_device device, const lf_check_subject *subjects, size_t count,
                  const lf_check_options *options, lf_check_report *reports);
