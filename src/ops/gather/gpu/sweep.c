/* Chooses the box of a sweep. */
#include "ops/gather/gpu/sweep.h"

#include "backend/context.h"

typedef struct draft {
    lf_axis axis;
    int64_t threads;
    bool along, marked;
} draft;

static int32_t insert(draft *drafts, int32_t count, draft added) {
    if (added.axis.length == 1 && !added.along)
        return count;
    int32_t place = count;
    for (; place > 0 && lf_index_spacing(&drafts[place - 1].axis) > lf_index_spacing(&added.axis);
         place--)
        drafts[place] = drafts[place - 1];
    drafts[place] = added;
    return count + 1;
}

/* Gives an axis as many of `room` threads as it can use, and returns the room left. */
static int64_t widen(draft *self, int64_t room) {
    room *= self->threads;
    self->threads = LF_MINIMUM(self->axis.length, room);
    return room / self->threads;
}

/* The axis along which the table or else the indices have neighbours in one sector, or -1. */
static int32_t find_turn(const draft *drafts, int32_t count) {
    for (int operand = LF_TABLE; operand <= LF_INDICES; operand++) {
        int32_t best = -1;
        int64_t least = LF_SECTOR_BYTES;
        for (int32_t i = 0; i < count; i++)
            if (lf_spacing(drafts[i].axis.strides[operand]) < least)
                least = lf_spacing(drafts[best = i].axis.strides[operand]);
        if (best > 0 && (operand == LF_TABLE || drafts[0].axis.strides[LF_INDICES]))
            return best;
    }
    return -1;
}

/* Returns the axis that must be walked for the sake of its sectors, or -1. */
static int32_t choose_box(draft *drafts, int32_t count, uint32_t most_width) {
    int32_t turn = find_turn(drafts, count);
    int64_t room = LF_BLOCK, before = 1, width = most_width ? most_width : LF_BLOCK;
    for (int32_t i = 0; i < turn; i++)
        before *= drafts[i].axis.length;
    turn = before * LF_SWEEP_TURN > LF_BLOCK ? turn : -1;
    if (turn >= 0) {
        widen(&drafts[turn], LF_SWEEP_TURN);
        room /= drafts[turn].threads;
    }
    for (int32_t i = 0; i < count; i++) {
        int64_t had = drafts[i].threads;
        widen(&drafts[i], drafts[i].along ? room : LF_MINIMUM(room, width));
        room = room * had / drafts[i].threads;
        width = drafts[i].along ? width : LF_MAXIMUM(width * had / drafts[i].threads, 1);
    }
    return turn;
}

/* The innermost axis that has room for nearly all the steps, or else that with the most. */
static int32_t choose_walk(const draft *drafts, int32_t count, int32_t preferred, int64_t steps) {
    int32_t best = 0;
    int64_t most = 0;
    for (int32_t i = -(preferred >= 0); i < count && 4 * most < 3 * steps; i++) {
        const draft *each = &drafts[i < 0 ? preferred : i];
        int64_t boxes = lf_divide_up(each->axis.length, each->threads);
        int64_t taken = boxes / lf_divide_up(boxes, steps);
        if (taken > most) {
            most = taken;
            best = (int32_t)(each - drafts);
        }
    }
    return best;
}

static int64_t number_tiles(const draft *drafts, bool along_first, lf_sweep *sweep) {
    int64_t blocks = 1;
    for (int32_t turn = -along_first; turn < sweep->count; turn++) {
        int32_t i = turn < 0 ? sweep->along : turn;
        if (along_first && turn == sweep->along)
            continue;
        const draft *each = &drafts[i];
        lf_sweep_axis *axis = &sweep->axes[i];
        axis->length = each->axis.length;
        axis->span = (uint32_t)each->threads * (i == sweep->walked ? sweep->steps : 1);
        int64_t tiles = lf_divide_up(axis->length, axis->span);
        axis->threads = lf_clamped_divisor(each->threads);
        axis->tiles = lf_clamped_divisor(tiles);
        axis->period = lf_clamped_divisor(blocks);
        blocks *= tiles;
        for (int operand = 0; operand < LF_SWEEP_OPERANDS; operand++) {
            axis->strides[operand] =
                operand == LF_MARK ? each->marked : each->axis.strides[operand];
            if (i == sweep->walked)
                sweep->hops[operand] = (int32_t)(axis->strides[operand] * each->threads);
        }
    }
    return blocks;
}

int64_t lf_sweep_plan(const lf_processor *processor, const lf_index_plan *plan, lf_sweep_wish wish,
                      lf_sweep *sweep) {
    draft drafts[LF_MAX_RANK + 1];
    int32_t count = 0;
    for (int32_t i = plan->slice.count - 1; i >= 0; i--)
        count = insert(drafts, count,
                       (draft){plan->slice.axes[i], 1,
                               .marked = wish.marks_row && i == plan->slice.count - 1});
    count = insert(drafts, count, (draft){plan->along, 1, true, !wish.marks_row});
    for (int32_t i = plan->lines.count - 1; i >= 0; i--)
        count = insert(drafts, count, (draft){plan->lines.axes[i], 1});
    int32_t turn = choose_box(drafts, count, wish.most_width);
    int64_t boxes = 1, width = 1;
    for (int32_t i = 0; i < count; i++) {
        boxes *= lf_divide_up(drafts[i].axis.length, drafts[i].threads);
        width *= drafts[i].along ? 1 : drafts[i].threads;
        sweep->along = drafts[i].along ? i : sweep->along;
    }
    int64_t busy = (int64_t)processor->info.units * LF_SWEEP_BLOCKS_PER_UNIT;
    int64_t steps = LF_MINIMUM(lf_divide_up(boxes, busy), wish.steps);
    sweep->count = count;
    sweep->walked = choose_walk(drafts, count, wish.along_first ? sweep->along : turn, steps);
    const draft *along = &drafts[sweep->along];
    if (wish.most_lines && sweep->walked != sweep->along) {
        int64_t own = lf_divide_up(along->axis.length, along->threads);
        steps = LF_MINIMUM(steps, LF_MAXIMUM(wish.most_lines / width, 1));
        sweep->walked = own >= steps ? sweep->along : sweep->walked;
        steps = LF_MAXIMUM(steps, LF_MINIMUM(own, wish.steps));
    }
    const draft *walked = &drafts[sweep->walked];
    for (int operand = 0; operand < LF_MOST_OPERANDS; operand++)
        if (lf_magnitude(walked->axis.strides[operand]) > INT32_MAX / walked->threads)
            steps = 1;
    /* The steps are spread evenly over the blocks. */
    boxes = lf_divide_up(walked->axis.length, walked->threads);
    sweep->steps = (uint32_t)lf_divide_up(boxes, lf_divide_up(boxes, steps));
    sweep->origins[LF_LIST] = (uintptr_t)plan->list;
    sweep->origins[LF_TABLE] = (uintptr_t)plan->table;
    sweep->origins[LF_INDICES] = (uintptr_t)plan->indices;
    return number_tiles(drafts, wish.along_first, sweep);
}

lf_status lf_index_source_from(lf_context *context, const lf_index_plan *plan,
                               lf_index_source *source) {
    *source = (lf_index_source){plan->length, plan->step, plan->count, .wide = plan->wide,
                                .lenient = plan->lenient};
    return lf_context_fault_word(context, &source->fault);
}
