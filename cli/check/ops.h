/* lanefold check ops: does a device give the results that the reference defines? */
#pragma once

#include "cases/sweep.h"

#include <jansson.h>

/* `cases` has its settings, and gets the results. */
void check_ops(sweep *cases, lf_device device, const lf_device_info *info, bool huge);

void print_ops_table(const sweep *self, const lf_device_info *info);
json_t *ops_to_json(const sweep *self);
