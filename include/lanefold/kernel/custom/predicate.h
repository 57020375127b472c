/* Makes a file into a device-wide selection, for CMake's lanefold_add_operator. Define first:
 *
 * LF_ITEM        the item's type, of up to 128 bytes
 * LF_PREDICATE   an LF_INLINE function that says whether an item is kept
 * LF_CONTEXT     optional: the type of the function's second argument, which each call supplies
 */
#ifdef LANEFOLD_KERNEL_CUSTOM_JOB_H
#error "A file holds one device-wide function. Add it again, with other DEFINITIONS, for another."
#endif

#if !defined(LF_ITEM) || !defined(LF_PREDICATE)
#error "Define LF_ITEM and LF_PREDICATE before including custom/predicate.h."
#endif

enum { LF_MOST_ROW_ITEMS = 23 };
#include "function.h"

LF_INLINE bool lf_is_kept(lf_element lf_a, lf_call_context lf_given) {
    return LF_CALL_WITH(LF_PREDICATE, lf_given, lf_a);
}

/* Tiles learn where their items go from a scan of their counts. */
LF_INLINE int64_t lf_add_counts(int64_t earlier, int64_t later) { return earlier + later; }
#define LF_ITEM int64_t
#define LF_COMBINE lf_add_counts

#ifdef LF_CUSTOM_CODE
#include "select_cpu.h"
#else
#include "select_gpu.h"
#endif
