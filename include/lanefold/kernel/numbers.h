/* What kind of number an expression's type is. Each macro is an integer constant. */
#ifndef LANEFOLD_KERNEL_NUMBERS_H
#define LANEFOLD_KERNEL_NUMBERS_H

#include "../tensor.h"
#include "vendor.h"

#define LF_IS_A(value, type) LF_SAME_TYPE(value, *(type *)0)

// NOLINTBEGIN(bugprone-macro-parentheses): `sign` is a keyword
#define LF_IS_INTEGER_OF(sign, value)                                                              \
    (LF_IS_A(value, sign char) || LF_IS_A(value, sign short) || LF_IS_A(value, sign int) ||        \
     LF_IS_A(value, sign long) || LF_IS_A(value, sign long long) ||                                \
     (LF_IS_A(value, char) && ((char)-1 < 0) == ((sign char)-1 < 0)))
// NOLINTEND(bugprone-macro-parentheses)

/* Integers of any width count as the widest. What is no number is LF_TYPE_DEFAULT. */
#define LF_NUMBER_KIND(value)                                                                      \
    (LF_IS_INTEGER_OF(signed, value)                             ? LF_I64                          \
     : LF_IS_INTEGER_OF(unsigned, value) || LF_IS_A(value, bool) ? LF_U64                          \
     : LF_IS_A(value, double)                                    ? LF_F64                          \
     : LF_IS_A(value, float)                                     ? LF_F32                          \
     : LF_IS_A(value, LF_HALF)                                   ? LF_F16                          \
     : LF_IS_A(value, LF_BFLOAT)                                 ? LF_BF16                         \
                                                                 : LF_TYPE_DEFAULT)

/* The same type, or two names for one number, as `long` and `long long` are. */
#define LF_ALIKE(a, b)                                                                             \
    (LF_SAME_TYPE(a, b) || (sizeof(a) == sizeof(b) && LF_NUMBER_KIND(a) == LF_NUMBER_KIND(b) &&    \
                            LF_NUMBER_KIND(a) != LF_TYPE_DEFAULT))

#endif
