/* What the driver for AMD GPUs offers. */
#pragma once

#include "backend/backend.h"

extern const lf_backend lf_hip_backend;

/* Runs the self-test the first time, and refuses for good a device that fails it. Calls take
 * turns. */
lf_status lf_hip_admit(const lf_processor *processor);

/* As lf_cuda_locate. Managed memory counts as pinned, since DLPack has no kind for it. */
lf_device lf_hip_locate(const void *pointer);

/* Sets the processor's targets, from an ID such as "gfx942:sramecc+:xnack-". */
lf_status lf_hip_choose_target(lf_processor *processor, const char *target_id);
