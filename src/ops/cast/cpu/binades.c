/* Casts from f32, f16 and bf16 to the signed floats of 8 bits or fewer. */
#include "ops/cast/cpu/binades.h"

#include "ops/cast/cpu/floats.h"
#include "ops/cast/cpu/items.h"

/* The form's type is `from`, or else f32. */
LF_INLINE void run_by(lf_type from, lf_binade_form form, lf_cast_job job, lf_map_batch batch) {
    job.from = form.from;
    lf_binades binades = lf_binades_for(job);
    for (int64_t first = 0; lf_map_enter(&batch, first, 1, size_of(from), 1); first += LF_GROUP)
        for (int64_t i = first; i < first + LF_GROUP; i += LF_TURN) {
            const char *items = batch.from[0] + i * size_of(from);
            lf_words words[] = {((const lf_words *)items)[0], ((const lf_words *)items)[1]};
            if (form.from == LF_F32) {
                lf_floats wide = lf_load_floats(from, items);
                words[0] = lf_odd_bf16(&binades, wide.bits[0], wide.bits[1]);
                words[1] = lf_odd_bf16(&binades, wide.bits[2], wide.bits[3]);
            }
            *(lf_bytes *)(batch.to + i) = lf_binade_codes(&binades, form, words);
        }
}

LF_INLINE void run_at_random(lf_type from, lf_cast_job job, lf_map_batch batch) {
    job.from = LF_F32;
    lf_binades binades = lf_binades_for(job);
    for (int64_t first = 0; lf_map_enter(&batch, first, 1, size_of(from), 1); first += LF_GROUP)
        for (int64_t i = first; i < first + LF_GROUP; i += LF_VECTOR_BYTES) {
            lf_floats items = lf_load_floats(from, batch.from[0] + i * size_of(from));
            *(lf_bytes *)(batch.to + i) = lf_binade_random_codes(
                &binades, &items, (const uint32_t *)batch.from[1] + i, from == LF_BF16);
        }
}

/* Some normal values of e5m2fnuz are subnormal in f16. */
LF_INLINE void run_rounding(lf_type from, bool nearest, lf_cast_job job,
                            const lf_map_batch *batch) {
    if (from == LF_F16 && job.to == LF_E5M2FNUZ)
        run_by(from, (lf_binade_form){LF_F32, nearest}, job, *batch);
    else
        run_by(from, (lf_binade_form){from, nearest}, job, *batch);
}

LF_INLINE void run_as(lf_type from, lf_cast_job job, const lf_map_batch *batch) {
    if (job.rounding == LF_NEAREST_EVEN)
        run_rounding(from, true, job, batch);
    else if (job.rounding == LF_STOCHASTIC)
        run_at_random(from, job, *batch);
    else
        run_rounding(from, false, job, batch);
}

static void run(const void *argument, const lf_map_batch *batch) {
    const lf_cast_job *job = argument;
    if (job->from == LF_F32)
        run_as(LF_F32, *job, batch);
    else if (job->from == LF_F16)
        run_as(LF_F16, *job, batch);
    else
        run_as(LF_BF16, *job, batch);
}

const lf_cast_route LF_KERNEL_NAME(lf_cast) = {run};
