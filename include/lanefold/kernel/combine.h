/* Makes a function an operator for reduce.h and scan.h. Include it once for each:
 *
 *     LF_DEVICE affine compose(affine earlier, affine later) { ... }
 *     #define LF_COMBINE compose
 *     #define LF_ITEM affine
 *     #include <lanefold/kernel/combine.h>
 *
 * The function must be associative. These definitions may come before the include too:
 *
 * LF_IDENTITY value    the result for no items; else it is all zero bytes
 * LF_COMMUTATIVE       the function gives the same bits with its arguments swapped
 * LF_CONTEXT type      it takes a third argument of this type, given as `.context`
 *
 * operators.h also gives LF_FOLD, the instruction that folds a wave; LF_NEUTRAL, a value that
 * changes no bit; and LF_UNDO(result, later), which gives the earlier argument back.
 *
 * The header removes them all, and defines names that start with the function's. */
#include "scan.h"

#if !defined(LF_COMBINE) || !defined(LF_ITEM)
#error "Define LF_COMBINE as the function, and LF_ITEM as the type that it takes."
#endif

#define LF_OWN(name) LF_JOIN(LF_COMBINE, _##name)

typedef LF_ITEM LF_OWN(item);

typedef struct LF_OWN(options) {
    bool exclusive;
    LF_OWN(item) *prefix, *total;
    LF_OWN(item) (*look_back)(LF_OWN(item) total, void *state);
    void *state;
#ifdef LF_CONTEXT
    LF_CONTEXT context;
#endif
} LF_OWN(options);

#undef LF_ITEM
#define LF_ITEM LF_OWN(item)

/* The caller's names are used only where ours all start with lf_. */
LF_DEVICE LF_ITEM LF_OWN(apply)(LF_ITEM lf_earlier, LF_ITEM lf_later, LF_OWN(options) lf_options) {
#ifdef LF_CONTEXT
    return LF_COMBINE(lf_earlier, lf_later, lf_options.context);
#else
    return (void)lf_options, LF_COMBINE(lf_earlier, lf_later);
#endif
}
#define LF_APPLY(earlier, later) LF_OWN(apply)(earlier, later, options)

#ifdef LF_COMMUTATIVE
#define LF_COMMUTES true
#else
#define LF_COMMUTES false
#endif

LF_DEVICE LF_ITEM LF_OWN(identity)(void) {
#ifdef LF_IDENTITY
    LF_ITEM lf_identity = LF_IDENTITY;
#else
    LF_ITEM lf_identity = {};
#endif
    return lf_identity;
}

#include "typed/reduce.h"
#include "typed/scan.h"

#undef LF_OWN
#undef LF_APPLY
#undef LF_COMMUTES
#undef LF_COMBINE
#undef LF_ITEM
#undef LF_IDENTITY
#undef LF_COMMUTATIVE
#undef LF_CONTEXT
#undef LF_FOLD
#undef LF_NEUTRAL
#undef LF_UNDO
