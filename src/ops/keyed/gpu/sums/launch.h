/* Plain sums by key take one launch: those of dense, aligned values of 4 bytes that need no
 * conversion, by dense, aligned integer keys of 4 or 8 bytes. */
#pragma once

#include "ops/keyed/plan.h"

bool lf_reduces_plain_sums(const lf_keyed_reduction *keyed);
bool lf_scans_plain_sums(const lf_keyed_scan *keyed);

lf_status lf_reduce_plain_sums(lf_context *context, const lf_keyed_reduction *keyed);
lf_status lf_scan_plain_sums(lf_context *context, const lf_keyed_scan *keyed);
