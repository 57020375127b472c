/* A sample gives two entries that almost surely have the wanted ranks between them, as in Floyd and
 * Rivest's "Expected time bounds for selection". It has one entry from each of many equal stretches
 * of the source. Where the wanted ranks are low, it is thinned: a group of threads keeps only the
 * least that it draws. Neighbouring stretches go to different groups. */
#pragma once

#include "ops/topk/gpu/team/rank.h"

/* How many deviations a bound lies from its rank's expected place. A miss costs further passes,
 * for which a long line would keep all others waiting. */
static constexpr float MARGIN = THREADS > LF_WARP ? 4 : 3;

typedef struct sample {
    uint32_t levels; /* it draws 2^this entries */
    uint32_t kept;
    uint32_t parts; /* teams that draw it */
    window ranks;   /* of the bounds, among those kept */
    bool has_floor, has_high, counts;
} sample;

/* Within a few parts in a hundred, from the bits of a float. */
LF_DEVICE float rough_root(float value) {
    return lf_f32_from_bits((lf_f32_bits(value) >> 1) + 0x1FBD1DF5);
}

LF_DEVICE float rough_inverse(float value) {
    float guess = lf_f32_from_bits(0x7EF311C7 - lf_f32_bits(value));
    guess *= 2 - value * guess;
    return guess * (2 - value * guess);
}

LF_DEVICE uint32_t floor_log2(word value) {
    return WORD_BITS - 1 - (uint32_t)__builtin_clzg(value);
}

/* The smallest sample that leaves about `goal` entries inside its bounds, and almost never `room`,
 * if up to `teams` can draw that. The search will count if they are likely to pass `room`. The
 * source has 2 * THREADS entries at least. */
LF_DEVICE sample plan_sample(const team *self, word length, window wanted, word goal, word room,
                             uint32_t teams) {
    bool single = wanted.first + 1 == wanted.end;
    float inverse = rough_inverse((float)length), share = (float)wanted.end * inverse;
    float variance = share * LF_MAXIMUM(1 - share, 0), size, place, spread, inside;
    uint32_t most =
        (uint32_t)LF_MINIMUM(LF_MAXIMUM(length / LF_LEAST_STRETCH, THREADS),
                             LF_MINIMUM(teams * LF_MOST_SAMPLES_EACH * THREADS, LF_MOST_SAMPLES));
    uint32_t fitting = (uint32_t)LF_MINIMUM(room, self->capacity);
    uint32_t count = 1U << floor_log2(LF_MINIMUM(
                         LF_MAXIMUM((word)(rough_root((float)length) * 2), THREADS), most));
    count = share * (float)count <= (float)THREADS / 4 ? count : THREADS;
    for (;; count *= 2) {
        size = (float)count;
        place = share * size;
        spread = MARGIN * rough_root(variance * size) + MARGIN - 1;
        inside = (single ? LF_MINIMUM(place, spread) : place) + spread + 1;
        float step = inverse * size, most_inside = inside + (MARGIN + 1) * rough_root(inside);
        if ((inside <= (float)goal * step && most_inside <= (float)room * step) ||
            2 * count > most || (2 * count > fitting && place > (float)THREADS / 8))
            break;
    }
    sample plan = {floor_log2(count), count, .counts = inside > (float)room * inverse * size};
    plan.ranks.end = LF_MINIMUM((word)(place + spread + 1), wanted.end);
    if (place <= (float)THREADS / 4 && (place < 2 * spread || !single || count > fitting))
        plan.kept = plan.ranks.end <= FEW_GROUPS * 3 / 8 ? FEW_GROUPS : THREADS;
    else
        plan.ranks.first = (word)LF_MAXIMUM(place - spread, 0);
    plan.parts = LF_MINIMUM(LF_MINIMUM(count / THREADS, plan.kept), 1U << floor_log2(teams));
    plan.has_floor = single && plan.ranks.first > 0;
    plan.has_high = plan.ranks.end <= plan.kept;
    plan.ranks.end = LF_MINIMUM(plan.ranks.end, plan.kept);
    plan.ranks.first = LF_MINIMUM(plan.ranks.first, plan.ranks.end - 1);
    return plan;
}

/* Draws the team's part of the sample, and puts what it keeps in shared memory. */
LF_DEVICE void draw_sample(const team *self, const source *from, const sample *plan,
                           uint32_t part) {
    uint32_t count = 1U << plan->levels, threads = plan->parts * THREADS;
    bool thinned = plan->kept < count;
    uint32_t width_levels = thinned ? floor_log2(threads) - floor_log2(plan->kept) : 0;
    uint32_t own = part * THREADS + own_rank(), group = own >> width_levels;
    uint32_t member = own - (group << width_levels);
    entry least = NO_ENTRY, *to = self->entries + own_rank();
    LF_ROLLED
    for (uint32_t first = member * plan->kept + group; first < count; first += 2 * threads) {
        uint32_t numbers[2] = {first, first + threads < count ? first + threads : first};
        word indices[2];
        entry entries[2];
        LF_UNROLL
        for (uint32_t i = 0; i < 2; i++)
            indices[i] = (word)lf_topk_sampled_index(from->length, plan->levels, numbers[i]);
        load_entries(self, from, indices, entries, 2);
        least = least_of(least, least_of(entries[0], entries[1]));
        if (!thinned) {
            to[numbers[1] > first ? THREADS : 0] = entries[1];
            to[0] = entries[0];
            to += 2 * THREADS;
        }
    }
    uint32_t width = 1U << width_levels;
    least = least_of_lanes(least, LF_MINIMUM(width, LF_WARP));
    if (THREADS > LF_WARP && width > LF_WARP) {
        entry *of_warps = self->table->bounds;
        if (member % LF_WARP == 0)
            of_warps[own_rank() / LF_WARP] = least;
        lf_group_barrier(TEAM);
        least = of_warps[(own_rank() / LF_WARP & -(width / LF_WARP)) +
                         (member & (width / LF_WARP - 1))];
        least = least_of_lanes(least, width / LF_WARP);
    }
    if (thinned && member == 0)
        self->entries[own_rank() >> width_levels] = least;
}

LF_DEVICE void note_bounds(const team *self, const void *state, uint32_t rank, entry ranked) {
    const window *ranks = state;
    if (rank == ranks->first)
        self->table->chosen[0] = ranked;
    if (rank + 1 == ranks->end)
        self->table->chosen[1] = ranked;
}

/* From the sample in shared memory. Starts and ends with a barrier. */
LF_DEVICE search guess_search(const team *self, const sample *plan) {
    const entry *chosen = self->table->chosen;
    rank_entries(self, plan->kept, plan->ranks, false, note_bounds, &plan->ranks);
    return (search){plan->has_floor ? chosen[0] : 0, plan->has_high ? chosen[1] : NO_ENTRY - 1,
                    chosen[0], plan->counts};
}
