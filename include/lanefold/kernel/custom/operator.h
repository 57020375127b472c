/* Makes a file into a device-wide operator, for CMake's lanefold_add_operator. Define these first:
 *
 * LF_ITEM          the item's type, of up to 2,048 bytes
 * LF_COMBINE       an associative LF_INLINE function of an earlier item and a later one
 * LF_IDENTITY      optional: an item, for an empty reduction and the start of an exclusive scan
 * LF_COMMUTATIVE   optional: a reduction may take the items out of order
 */
#ifdef LANEFOLD_KERNEL_CUSTOM_JOB_H
#error "A file holds one device-wide function. Add it again, with other DEFINITIONS, for another."
#endif

#if !defined(LF_ITEM) || !defined(LF_COMBINE)
#error "Define LF_ITEM and LF_COMBINE before including custom/operator.h."
#endif

#ifdef LF_CUSTOM_CODE
#include "cpu.h"
#else
#include "gpu.h"
#endif
