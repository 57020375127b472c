/* A comparison or a predicate on the records of records.h. The build chooses their size. */
#include "records.h"

typedef struct record {
    ENTRY entries[ENTRIES];
} record;

#define LF_ITEM record

#ifdef SELECTS
static bool is_kept(record item, rule given) {
    return rank_of(item.entries[0], given) < given.limit;
}
#define LF_CONTEXT rule
#define LF_PREDICATE is_kept
#include <lanefold/kernel/custom/predicate.h>

#elifdef NO_ORDER
static bool beats(record one, record other) {
    return (one.entries[0] + 1) % 3 == other.entries[0] % 3;
}
#define LF_COMPARE beats
#include <lanefold/kernel/custom/comparison.h>

#else
static bool is_earlier(record one, record other, rule given) {
    return rank_of(one.entries[0], given) < rank_of(other.entries[0], given);
}
#define LF_CONTEXT rule
#define LF_COMPARE is_earlier
#include <lanefold/kernel/custom/comparison.h>
#endif
