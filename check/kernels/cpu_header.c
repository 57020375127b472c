/* Calls the header's functions on the CPU. A task that can be swept gets a loop of its own, with
 * constant arguments as in a user's code, and the rest share one. */
#include "kernels/cpu.h"
#include "kernels/header.h"

/* Each loop works on a copy of the batch, which its stores cannot change. */
LF_INLINE void cast_all(lf_check_batch batch, lf_type to, lf_rounding rounding, int lanes) {
    VECTOR_LOOP
    for (size_t i = 0; i < (size_t)batch.count / (size_t)lanes; i++)
        lanes == 2 ? encode_pair(&batch, to, rounding, i)
                   : convert_item(&batch, LF_F32, to, rounding, i);
}

LF_INLINE void cast_to(const lf_check_batch *batch, lf_type to, int lanes) {
    switch (batch->task.rounding) {
    case LF_NEAREST_EVEN: cast_all(*batch, to, LF_NEAREST_EVEN, lanes); break;
    case LF_TOWARD_ZERO: cast_all(*batch, to, LF_TOWARD_ZERO, lanes); break;
    case LF_UP: cast_all(*batch, to, LF_UP, lanes); break;
    case LF_DOWN: cast_all(*batch, to, LF_DOWN, lanes); break;
    case LF_STOCHASTIC: cast_all(*batch, to, LF_STOCHASTIC, lanes); break;
    }
}

#define CAST(name)                                                                                 \
    case LF_##name: cast_to(batch, LF_##name, lanes); break

LF_INLINE void cast_to_small_float(const lf_check_batch *batch, int lanes) {
    switch (lf_unpadded(batch->task.to)) {
        CAST(F16);
        CAST(BF16);
        CAST(E4M3FN);
        CAST(E5M2);
        CAST(E4M3FNUZ);
        CAST(E5M2FNUZ);
        CAST(E8M0);
        CAST(E2M3);
        CAST(E3M2);
        CAST(E2M1);
    default: break;
    }
}

static void convert_f32(const lf_check_batch *batch) {
    enum { lanes = 1 };
    switch (lf_unpadded(batch->task.to)) {
    case LF_F64: cast_all(*batch, LF_F64, batch->task.rounding, lanes); break;
    case LF_F32: cast_all(*batch, LF_F32, batch->task.rounding, lanes); break;
    case LF_BOOL:
        cast_all(*batch, LF_BOOL, batch->task.rounding, lanes);
        break;
        CAST(I64);
        CAST(U64);
        CAST(I32);
        CAST(U32);
        CAST(I16);
        CAST(U16);
        CAST(I8);
        CAST(U8);
        CAST(I4);
        CAST(U4);
    default: cast_to_small_float(batch, lanes);
    }
}

LF_INLINE void apply_all(lf_check_batch batch, lf_type type, lf_function function, int lanes) {
    VECTOR_LOOP
    for (size_t i = 0; i < (size_t)batch.count / (size_t)lanes; i++)
        lanes == 2 ? apply_pair(&batch, type, function, i) : apply_item(&batch, type, function, i);
}

LF_INLINE void apply_to(const lf_check_batch *batch, lf_function function, int lanes) {
    if (batch->task.from == LF_F16)
        apply_all(*batch, LF_F16, function, lanes);
    else
        apply_all(*batch, LF_BF16, function, lanes);
}

#define APPLY(name)                                                                                \
    case LF_FUNCTION_##name: apply_to(batch, LF_FUNCTION_##name, lanes); return true;

LF_INLINE bool apply_binary(const lf_check_batch *batch, int lanes) {
    switch (batch->task.function) {
        EACH_BINARY_ARITHMETIC(APPLY)
        EACH_COMPARISON(APPLY)
    default: return false;
    }
}

void FOR_ISA(call_header)(const lf_check_batch *batch, int lanes) {
    if (batch->task.from == LF_F32)
        lanes == 2 ? cast_to_small_float(batch, 2) : convert_f32(batch);
    else if (!(lanes == 2 ? apply_binary(batch, 2) : apply_binary(batch, 1)))
        for (size_t i = 0; i < (size_t)(batch->count / lanes); i++)
            call_header(batch, lanes, i);
}

LF_INLINE void convert_all_halves(lf_check_batch batch, lf_type from, lf_type to) {
    for (size_t pair = 0; pair < (size_t)batch.count / 2; pair++)
        convert_halves(&batch, from, to, pair);
}

void FOR_ISA(call_halves)(const lf_check_batch *batch) {
    if (batch->task.from != LF_F32)
        convert_all_halves(*batch, batch->task.from, batch->task.to);
    else if (batch->task.to == LF_F16)
        convert_all_halves(*batch, LF_F32, LF_F16);
    else
        convert_all_halves(*batch, LF_F32, LF_BF16);
}
