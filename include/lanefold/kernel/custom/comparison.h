/* Makes a file into a device-wide stable sort, for CMake's lanefold_add_operator. Define first:
 *
 * LF_ITEM      the item's type, of up to 128 bytes
 * LF_COMPARE   an LF_INLINE function that says whether one item comes strictly before another
 * LF_CONTEXT   optional: the type of the function's third argument, which each call supplies
 */
#ifdef LANEFOLD_KERNEL_CUSTOM_JOB_H
#error "A file holds one device-wide function. Add it again, with other DEFINITIONS, for another."
#endif

#if !defined(LF_ITEM) || !defined(LF_COMPARE)
#error "Define LF_ITEM and LF_COMPARE before including custom/comparison.h."
#endif

enum { LF_MOST_ROW_ITEMS = 15 }; /* more would spill on RDNA */
#include "function.h"

LF_INLINE bool lf_precedes(lf_element lf_a, lf_element lf_b, lf_call_context lf_given) {
    return LF_CALL_WITH(LF_COMPARE, lf_given, lf_a, lf_b);
}

#ifdef LF_CUSTOM_CODE
#include "sort_cpu.h"
#else
#include "sort_gpu.h"
#endif
