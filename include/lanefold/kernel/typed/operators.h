/* The sum, minimum and maximum of one type; see ../operators.h. */
#define LF_NUMBERED(name) LF_JOIN(name, LF_NUMBER)

#ifdef LF_NUMBER_WRAPS

#define LF_NUMBER_FOLD(of_unsigned, of_signed)                                                     \
    (sizeof(LF_NUMBER_TYPE) > 4 ? LF_FOLD_NONE : LF_NUMBER_LEAST == 0 ? (of_unsigned) : (of_signed))

LF_INLINE LF_NUMBER_TYPE LF_NUMBERED(lf_sum_)(LF_NUMBER_TYPE a, LF_NUMBER_TYPE b) {
    return (LF_NUMBER_TYPE)((LF_NUMBER_WRAPS)a + (LF_NUMBER_WRAPS)b);
}
LF_INLINE LF_NUMBER_TYPE LF_NUMBERED(lf_min_)(LF_NUMBER_TYPE a, LF_NUMBER_TYPE b) {
    return LF_SMALLER(a, b);
}
LF_INLINE LF_NUMBER_TYPE LF_NUMBERED(lf_max_)(LF_NUMBER_TYPE a, LF_NUMBER_TYPE b) {
    return LF_LARGER(a, b);
}

#else

#define LF_NUMBER_FOLD(of_unsigned, of_signed) LF_FOLD_NONE

LF_INLINE LF_NUMBER_TYPE LF_NUMBERED(lf_sum_)(LF_NUMBER_TYPE a, LF_NUMBER_TYPE b) { return a + b; }
LF_INLINE LF_NUMBER_TYPE LF_NUMBERED(lf_min_)(LF_NUMBER_TYPE a, LF_NUMBER_TYPE b) {
    return LF_NUMBERED(lf_smaller_)(a, b);
}
LF_INLINE LF_NUMBER_TYPE LF_NUMBERED(lf_max_)(LF_NUMBER_TYPE a, LF_NUMBER_TYPE b) {
    return LF_NUMBERED(lf_larger_)(a, b);
}

#endif

#define LF_COMBINE LF_NUMBERED(lf_sum_)
#define LF_ITEM LF_NUMBER_TYPE
#define LF_COMMUTATIVE
#define LF_NEUTRAL (-(LF_NUMBER_TYPE)0)
#ifdef LF_NUMBER_WRAPS
#define LF_UNDO(sum, term) (LF_NUMBER_TYPE)((LF_NUMBER_WRAPS)(sum) - (LF_NUMBER_WRAPS)(term))
#endif
#define LF_FOLD LF_NUMBER_FOLD(LF_FOLD_SUM, LF_FOLD_SUM)
#include "../combine.h"

#define LF_COMBINE LF_NUMBERED(lf_min_)
#define LF_ITEM LF_NUMBER_TYPE
#define LF_IDENTITY LF_NUMBER_MOST
#define LF_COMMUTATIVE
#define LF_NEUTRAL LF_IDENTITY
#define LF_FOLD LF_NUMBER_FOLD(LF_FOLD_MIN_U32, LF_FOLD_MIN_I32)
#include "../combine.h"

#define LF_COMBINE LF_NUMBERED(lf_max_)
#define LF_ITEM LF_NUMBER_TYPE
#define LF_IDENTITY LF_NUMBER_LEAST
#define LF_COMMUTATIVE
#define LF_NEUTRAL LF_IDENTITY
#define LF_FOLD LF_NUMBER_FOLD(LF_FOLD_MAX_U32, LF_FOLD_MAX_I32)
#include "../combine.h"

#undef LF_NUMBERED
#undef LF_NUMBER_FOLD
#undef LF_NUMBER
#undef LF_NUMBER_TYPE
#undef LF_NUMBER_WRAPS
#undef LF_NUMBER_LEAST
#undef LF_NUMBER_MOST
