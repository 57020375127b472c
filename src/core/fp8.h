/* The fp8 formats, which are the storage formats that a reduction reads. */
#pragma once

#include <lanefold/formats/format.h>

/* e4m3fn, e5m2, and the fnuz form of each. */
LF_INLINE bool lf_is_fp8(lf_type type) { return type >= LF_E4M3FN && type <= LF_E5M2FNUZ; }
