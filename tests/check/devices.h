/* Running tests once on each device that has a chosen back end. */
#pragma once

#include "support/backends.h"
#include "support/unit.h"

#include <stdio.h>

extern lf_device device;

/* Returns the number of failures. */
static inline int run_on_devices(const struct CMUnitTest *tests, size_t count) {
    int failures = 0;
    for (const backend *const *each = chosen_backends(); *each; each++) {
        if ((*each)->device.kind == device.kind && (*each)->device.index == device.index)
            continue;
        device = (*each)->device;
        printf("on %s\n", device.kind == LF_DEVICE_CPU ? "cpu" : (*each)->name);
        failures += _cmocka_run_group_tests((*each)->name, tests, count, nullptr, nullptr);
    }
    return failures;
}
