/* Waiting for another block, without ever hanging the device:
 *
 *     uint64_t deadline = 0;
 *     for (uint32_t tries = 1; !lf_device_load(flag); tries++) {
 *         lf_pause();
 *         if (tries % LF_TRIES_BETWEEN_CLOCKS == 0 && lf_is_past(&deadline, 20))
 *             ... report it, and go on ...
 *     }
 */
#ifndef LANEFOLD_KERNEL_DEADLINE_H
#define LANEFOLD_KERNEL_DEADLINE_H

#include "vendor.h"

enum { LF_TRIES_BETWEEN_CLOCKS = 1024 }; /* reading the clock is slow */

/* Whether that many seconds have gone by since the first call, at which `*deadline` is 0. */
LF_DEVICE bool lf_is_past(uint64_t *deadline, uint32_t seconds) {
    uint64_t now = lf_clock_ns();
    *deadline = *deadline ? *deadline : now + seconds * 1000000000ULL - 1;
    return now > *deadline;
}

#endif
