#pragma once

#include "backend/backend.h"

/* lf_self_test, on a stream that is in no capture. */
lf_status lf_self_test_on(const lf_processor *processor, void *stream);
