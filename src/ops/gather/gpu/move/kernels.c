/* Gather. A sweep deals out the list in units, the widest that every row is aligned to. A thread
 * loads a batch of indices, then their units, and then stores those. Long rows of narrow units are
 * dealt out in ragged words instead (word.h). */
#include "ops/gather/gpu/move/arguments.h"
#include "ops/gather/gpu/move/staged.h"
#include "ops/gather/gpu/move/unit.h"
#include "ops/gather/gpu/move/winners.h"

LF_DEVICE spot begin(const lf_move_arguments *job) {
    const lf_sweep *sweep = &job->sweep;
    lf_await_earlier_kernels();
    return first_spot(sweep, count_in_use(&job->source.count, sweep->axes[sweep->along].length,
                                          job->source.fault));
}

LF_DEVICE void move_units(const lf_move_arguments *job, uint32_t size, int32_t batch) {
    const lf_sweep *sweep = &job->sweep;
    LF_ROLLED
    for (spot at = begin(job); at.steps > 0; advance(sweep, &at, batch)) {
        uint64_t indices[LF_MOVE_BATCH];
        word units[LF_MOVE_BATCH];
        load_indices(&job->source, sweep, &at, batch, indices);
        LF_UNROLL
        for (int32_t i = 0; i < batch; i++) {
            uintptr_t unit = named_by(&job->source, sweep, &at, i, indices[i]);
            units[i] = filled(job->fill);
            if (is_good(&job->source, indices[i]))
                units[i] = load_unit(unit, size);
        }
        int32_t filling = job->winners ? 0 : at.steps;
        LF_UNROLL
        for (int32_t i = 0; i < batch; i++)
            if (is_good(&job->source, indices[i]) | (i < filling))
                store_unit(ahead(sweep, &at, LF_LIST, i), size, units[i]);
        check_indices(&job->source, sweep, &at, batch, indices);
    }
}

LF_KERNEL(gather_1, LF_BLOCK, lf_move_arguments) { move_units(&arguments, 1, LF_MOVE_BATCH); }
LF_KERNEL(gather_2, LF_BLOCK, lf_move_arguments) { move_units(&arguments, 2, LF_MOVE_BATCH); }
LF_KERNEL(gather_4, LF_BLOCK, lf_move_arguments) { move_units(&arguments, 4, LF_MOVE_BATCH); }
LF_KERNEL(gather_8, LF_BLOCK, lf_move_arguments) { move_units(&arguments, 8, LF_MOVE_WIDE_BATCH); }
LF_KERNEL(gather_16, LF_BLOCK, lf_move_arguments) {
    move_units(&arguments, LF_WORD_BYTES, LF_MOVE_WIDE_BATCH);
}

LF_KERNEL(gather_ragged, LF_BLOCK, lf_move_arguments) {
    enum { BATCH = LF_MOVE_RAGGED_BATCH };
    const lf_move_arguments *job = &arguments;
    const lf_sweep *sweep = &job->sweep;
    LF_ROLLED
    for (spot at = begin(job); at.steps > 0; advance(sweep, &at, BATCH)) {
        uint64_t indices[BATCH];
        transfer transfers[BATCH];
        word_pair pairs[BATCH] = {};
        load_indices(&job->source, sweep, &at, BATCH, indices);
        LF_UNROLL
        for (int32_t i = 0; i < BATCH; i++) {
            uintptr_t number = ahead(sweep, &at, LF_MARK, i), back = number * LF_WORD_BYTES;
            transfers[i] = transfer_of(ahead(sweep, &at, LF_LIST, i) - back,
                                       named_by(&job->source, sweep, &at, i, indices[i]) - back,
                                       job->row_bytes, (int64_t)number);
            if (is_good(&job->source, indices[i]))
                pairs[i] = load_pair(transfers[i], job->low, job->high);
        }
        LF_UNROLL
        for (int32_t i = 0; i < BATCH; i++) {
            bool good = is_good(&job->source, indices[i]);
            if (good | (!job->winners & (i < at.steps)))
                store_word(transfers[i],
                           good ? align_pair(transfers[i], pairs[i]) : filled(job->fill));
        }
        check_indices(&job->source, sweep, &at, BATCH, indices);
    }
}
