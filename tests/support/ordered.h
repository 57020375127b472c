/* What the tests of merge, search and the sequence operations share. */
#pragma once

#include "support/fixture.h"

/* Sorts dense 1-D keys, and their values if those are not null, on the CPU: the emulator is slow.
 */
void sort_on_host(const lf_tensor *keys, const lf_tensor *values, bool descending);

/* Ends the test, unless it runs on a real GPU with large cases allowed. */
void skip_unless_on_a_card(void);
