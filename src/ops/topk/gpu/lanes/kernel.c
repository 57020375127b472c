/* A lane takes each line. It keeps the least LF_LANE_SLOTS entries in registers, in order. It sorts
 * as many more by a network, and merges them in, unless none is less than its last. A larger k
 * takes further rounds, each of which starts past the one before. The warp writes a round together.
 *
 * Of segments, the lanes take the short ones, and list the others for warps and blocks. */
#include "ops/topk/gpu/lanes/lists.h"

#include <lanefold/kernel/vendor/swap.h>

enum { SLOTS = LF_LANE_SLOTS };

typedef struct lane_table {
    origin lines[LF_LANE_BLOCK]; /* with a negative `begin` for a lane that has none */
    entry found[LF_LANE_BLOCK][SLOTS + 1];
} lane_table;

/* Leaves the lesser in `*low`, and if `both` the greater in `*high`. */
LF_DEVICE void order_entries(entry *low, entry *high, bool both) {
    bool falls = *high < *low;
    uint32_t words[2][sizeof(entry) / 4];
    LF_COPY_BYTES(words[0], low, sizeof *low);
    LF_COPY_BYTES(words[1], high, sizeof *high);
    LF_UNROLL
    for (uint32_t i = 0; i < sizeof(entry) / 4; i++)
        if (WIDE && i == 1) /* a lane's indices are short */
            words[0][i] = words[1][i] = 0;
        else if (both)
            lf_swap_words_if(falls, &words[0][i], &words[1][i]);
        else
            lf_move_word_if(falls, &words[0][i], words[1][i]);
    LF_COPY_BYTES(low, words[0], sizeof *low);
    LF_COPY_BYTES(high, words[1], sizeof *high);
}

LF_DEVICE void merge_entries(entry *best, entry *more, bool empty) {
    static constexpr uint8_t network[][2] = {{0, 2}, {1, 3}, {4, 6}, {5, 7}, {0, 4}, {1, 5}, {2, 6},
                                             {3, 7}, {0, 1}, {2, 3}, {4, 5}, {6, 7}, {2, 4}, {3, 5},
                                             {1, 4}, {3, 6}, {1, 2}, {3, 4}, {5, 6}};
    static_assert(SLOTS == 8);
    LF_UNROLL
    for (uint32_t i = 0; i < LF_LENGTH(network); i++)
        order_entries(&more[network[i][0]], &more[network[i][1]], true);
    if (empty) {
        LF_COPY_BYTES(best, more, sizeof(entry[SLOTS]));
        return;
    }
    LF_UNROLL
    for (uint32_t i = 0; i < SLOTS; i++)
        order_entries(&best[i], &more[SLOTS - 1 - i], false);
    LF_UNROLL
    for (uint32_t distance = SLOTS / 2; distance > 0; distance /= 2) {
        LF_UNROLL
        for (uint32_t i = 0; i < SLOTS; i++)
            if (!(i & distance))
                order_entries(&best[i], &best[i + distance], true);
    }
}

LF_DEVICE void load_chunks(const char *at, word *keys, uint32_t size) {
    chunk chunks[4];
    LF_UNROLL
    for (uint32_t i = 0; i < SLOTS * size / sizeof(chunk); i++)
        chunks[i] = ((const chunk *)at)[i];
    unpack_keys(chunks, keys, SLOTS, size);
}

/* The keys from `first` on. Past the line's end, its last key is repeated. */
LF_DEVICE void load_slots(const lf_topk_plan *plan, const char *line, uint32_t first,
                          uint32_t length, word *keys) {
    bool whole = plan->along.strides[LF_TOPK_KEYS] == plan->key_size &&
                 (uintptr_t)line % sizeof(chunk) == 0 && first + SLOTS <= length;
    if (whole && plan->key_size == WORD_BYTES) {
        load_chunks(line + (size_t)first * WORD_BYTES, keys, WORD_BYTES);
    } else if (whole && !WIDE && plan->key_size == 2) {
        load_chunks(line + (size_t)first * 2, keys, 2);
    } else {
        word indices[SLOTS];
        LF_UNROLL
        for (uint32_t i = 0; i < SLOTS; i++)
            indices[i] = LF_MINIMUM(first + i, length - 1);
        load_keys(plan, line, indices, keys, SLOTS);
    }
}

/* Finds the least entries from `floor` on. */
LF_DEVICE void find_least(const lf_topk_job *job, const char *line, uint32_t length, entry floor,
                          entry *best) {
    const lf_topk_plan *plan = &job->plan;
    word ahead[SLOTS];
    load_slots(plan, line, 0, length, ahead);
    LF_ROLLED
    for (uint32_t first = 0; first < length; first += SLOTS) {
        word numbers[SLOTS], least = NO_INDEX;
        entry more[SLOTS];
        LF_COPY_BYTES(numbers, ahead, sizeof numbers);
        if (first + SLOTS < length)
            load_slots(plan, line, first + SLOTS, length, ahead);
        number_keys(&job->numbering, numbers, SLOTS);
        LF_UNROLL
        for (uint32_t i = 0; i < SLOTS; i++) {
            more[i] = entry_of(numbers[i], first + i);
            least = LF_MINIMUM(least, numbers[i]);
        }
        if (entry_of(least, first) > best[SLOTS - 1])
            continue;
        if (floor > 0 || first + SLOTS > length) {
            LF_KEEP_BRANCH(2);
            LF_UNROLL
            for (uint32_t i = 0; i < SLOTS; i++)
                more[i] = more[i] < floor || first + i >= length ? NO_ENTRY : more[i];
        }
        merge_entries(best, more, first == 0);
    }
}

/* Writes `count` places of each of the warp's lines, from `first` on. */
LF_DEVICE void write_places(const lf_topk_job *job, const lane_table *table, uint32_t first,
                            uint32_t count) {
    uint32_t lane = lf_thread_index() % LF_WARP, levels = (uint32_t)lf_log2_up(count);
    lf_warp_barrier(LF_WARP);
    LF_ROLLED
    for (uint32_t i = lane; i < (uint32_t)LF_WARP << levels; i += LF_WARP) {
        uint32_t owner = lf_thread_index() - lane + (job->across ? lane : i >> levels);
        uint32_t slot = job->across ? i / LF_WARP : i & ((1U << levels) - 1);
        if (slot < count && table->lines[owner].begin >= 0)
            write_entry(job, &table->lines[owner], first + slot, table->found[owner][slot]);
    }
    lf_warp_barrier(LF_WARP);
}

LF_KERNEL(take_by_lanes, LF_LANE_BLOCK, lf_topk_job) {
    LF_SHARED(lane_table, table);
    const lf_topk_job *job = &arguments;
    const lf_topk_plan *plan = &job->plan;
    int64_t index = (int64_t)lf_block_index() * LF_LANE_BLOCK + lf_thread_index();
    lf_await_earlier_kernels();
    bool own = index < plan->line_count;
    lf_topk_line line = own ? checked_line(job, index) : (lf_topk_line){};
    if (job->lists)
        own = keep_segment(job, index, line.end - line.begin, lf_topk_wanted(plan, &line));
    if (!lf_warp_any(own, LF_WARP))
        return;
    line.begin = own ? line.begin : -1;
    table->lines[lf_thread_index()] = origin_of(&line);
    uint32_t wanted = own ? (uint32_t)lf_topk_wanted(plan, &line) : 0;
    uint32_t places = (uint32_t)lf_topk_places(plan);
    entry *found = table->found[lf_thread_index()];
    const char *keys = wanted ? first_key(plan, &line) : nullptr;
    entry floor = 0;
    LF_ROLLED
    for (uint32_t done = 0; done < LF_MAXIMUM(places, wanted); done += SLOTS) {
        entry best[SLOTS];
        LF_UNROLL
        for (uint32_t i = 0; i < SLOTS; i++)
            best[i] = NO_ENTRY;
        if (done < wanted)
            find_least(job, keys, (uint32_t)(line.end - line.begin), floor, best);
        floor = best[SLOTS - 1] + 1;
        LF_UNROLL
        for (uint32_t i = 0; i < SLOTS; i++)
            found[i] = done + i < wanted ? best[i] : NO_ENTRY;
        if (!plan->last_only)
            write_places(job, table, done, LF_MINIMUM(places - done, SLOTS));
    }
    if (plan->last_only) {
        found[0] = found[(wanted - 1) % SLOTS];
        write_places(job, table, 0, 1);
    }
}

/* After a sort of the candidates, or an argsort of all keys, a thread takes each place. */
LF_KERNEL(take_sorted, LF_BLOCK, lf_topk_job) {
    const lf_topk_plan *plan = &arguments.plan;
    int64_t blocks_each = lf_divide_up(plan->k, LF_BLOCK), index = lf_block_index() / blocks_each;
    int64_t place = lf_block_index() % blocks_each * LF_BLOCK + lf_thread_index();
    lf_await_earlier_kernels();
    lf_topk_line line = checked_line(&arguments, index);
    if (place >= plan->k)
        return;
    bool real = place < lf_topk_wanted(plan, &line);
    if (arguments.gathers) {
        const entry *sorted =
            (const entry *)arguments.candidates + index * arguments.parts_each * arguments.room;
        origin start = origin_of(&line);
        write_entry(&arguments, &start, place, real ? sorted[place] : NO_ENTRY);
        return;
    }
    int64_t first = plan->segments.offsets ? line.begin : index * plan->along.length;
    int64_t found = real ? arguments.order[first + place] : -1;
    /* A sort that refused its offsets has written nothing. */
    lf_topk_write(plan, &line, place, found >= 0 && found < plan->along.length ? found : -1);
}
