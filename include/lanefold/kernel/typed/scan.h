/* A scan for one operator; see ../combine.h and ../scan.h. It rakes, as Merrill and Grimshaw's
 * "Parallel Scan for Stream Architectures" does, since a shuffle costs as much as an access to
 * shared memory and a warp's scan takes six:
 *
 *     a thread          folds its own items
 *     `span` threads    scan by shuffles, and write their total to shared memory
 *     the first warp    takes a row of those in each lane, scans them all, and writes them back
 *     a thread          reads what comes before it, and runs through its items */

/* An inclusive scan of each aligned `span` lanes, of which this is number `index`. */
LF_DEVICE LF_ITEM LF_OWN(scan_lanes)(uint32_t width, uint32_t span, LF_ITEM value, uint32_t index,
                                     bool real, LF_OWN(options) options) {
    LF_UNROLL
    for (uint32_t step = 1; step < span; step *= 2) {
        LF_ITEM earlier = value;
        lf_warp_shuffle_up(&earlier, sizeof earlier, step, width);
        value = LF_OWN(apply_if)(index >= step && real, earlier, value, value, options);
    }
    return value;
}

/* Turns an inclusive scan of the lanes' own values into an exclusive one, but for the first lane.
 */
LF_DEVICE LF_ITEM LF_OWN(leave_out)(uint32_t width, LF_ITEM scanned, LF_ITEM own) {
#ifdef LF_UNDO
    return (void)width, LF_UNDO(scanned, own);
#else
    lf_warp_shuffle_up(&scanned, sizeof scanned, 1, width);
    return (void)own, scanned;
#endif
}

LF_DEVICE LF_ITEM LF_OWN(run_through)(const LF_ITEM *items, uint32_t each, uint32_t real,
                                      LF_OWN(options) options) {
    LF_ITEM total = items[0];
    LF_UNROLL
    for (uint32_t i = 1; i < each; i++)
        if (i < real)
            total = LF_APPLY(total, items[i]);
    return total;
}

/* Scans the first `real` of `each` items after `before`, if that is `known`. */
LF_DEVICE void LF_OWN(scan_items)(LF_ITEM *items, uint32_t each, uint32_t real, LF_ITEM before,
                                  bool known, bool exclusive, LF_OWN(options) options) {
    before = known ? before : LF_OWN(identity)();
#ifdef LF_UNDO /* an integer sum may start from 0 */
    known = true;
#endif
    LF_UNROLL
    for (uint32_t i = 0; i < each; i++)
        if (i < real) {
            LF_ITEM after = known || i > 0 ? LF_APPLY(before, items[i]) : items[i];
            /* Or the compiler keeps run_through's steps in registers, for when nothing is known. */
            if (i == 0 && each > 2 && !exclusive)
                lf_forget(&after, sizeof after);
            items[i] = exclusive ? before : after;
            before = after;
        }
}

/* Scans the first `real` of `lanes` values, after the caller's prefix if there is one. With none,
 * the first lane's exclusive result is not known. */
LF_DEVICE LF_ITEM LF_OWN(scan_team)(uint32_t width, uint32_t lanes, LF_ITEM value, uint32_t lane,
                                    uint32_t real, bool exclusive, LF_ITEM *total,
                                    LF_OWN(options) options) {
    bool counts = real == width || lane < real;
    LF_ITEM own = value;
    uint32_t span = lf_power_above(lanes);
    if (lf_prefers_wave(width))
        value = LF_OWN(scan_lanes)(LF_WAVE_SIZE, span, value, lane, counts, options);
    else
        value = LF_OWN(scan_lanes)(width, span, value, lane, counts, options);
    if (options.prefix || options.total || options.look_back) {
        *total = value;
        lf_warp_shuffle(total, sizeof *total, real - 1, width);
        *total = real > 0 ? *total : LF_OWN(identity)();
    }
    if (exclusive)
        value = LF_OWN(leave_out)(width, value, own);
    if (!options.prefix && !options.look_back)
        return value;
    LF_ITEM before = options.look_back ? options.look_back(*total, options.state) : *options.prefix;
    if (options.look_back)
        lf_warp_shuffle(&before, sizeof before, 0, width);
    return (exclusive && lane == 0) || !counts ? before : LF_APPLY(before, value);
}

/* Replaces each partial result with what comes before it, and puts the total after the last row. */
LF_DEVICE void LF_OWN(scan_partials)(lf_staging stage, uint32_t rows, uint32_t real, uint32_t lane,
                                     LF_OWN(options) options) {
    uint32_t each = stage.row / stage.size, first = lane * each;
    uint32_t own = real == LF_TEAM_LANES * each ? each : lf_larger(real, first) - first;
    LF_ITEM items[LF_LONGEST_RAKE] = {}, total = {};
    if (lane < rows)
        lf_stage_get_row(stage, lane, items);
    LF_ITEM before =
        LF_OWN(scan_team)(LF_TEAM_LANES, rows, LF_OWN(run_through)(items, each, own, options), lane,
                          lf_parts(real, each), true, &total, options);
    LF_OWN(scan_items)(items, each, own, before, lane > 0 || options.prefix || options.look_back,
                       true, options);
    if (lane < rows)
        lf_stage_put_row(stage, lane, items);
    if ((options.prefix || options.total) && lane == 0)
        lf_stage_put(lf_stage_plain(stage.bytes, stage.size), rows * each, &total);
}

/* Where there are few partial results, each thread runs through them itself, and saves a barrier.
 * Returns what comes before number `own`. */
LF_DEVICE LF_ITEM LF_OWN(scan_few)(lf_group group, lf_staging stage, uint32_t partials,
                                   uint32_t real, uint32_t own, LF_ITEM *total,
                                   LF_OWN(options) options) {
    LF_ITEM items[LF_LONGEST_RAKE];
    lf_stage_get_row(stage, 0, items);
    LF_ITEM before = *total = real > 0 ? items[0] : LF_OWN(identity)();
    LF_UNROLL
    for (uint32_t i = 1; i < partials; i++) {
        before = i == own ? *total : before;
        if (i < real)
            *total = LF_APPLY(*total, items[i]);
    }
    if (!options.prefix && !options.look_back)
        return before;
    LF_ITEM first;
    if (options.look_back) {
        uint32_t rank = lf_group_rank(group);
        if (rank < LF_TEAM_LANES)
            first = options.look_back(*total, options.state);
        if (rank == 0)
            lf_stage_put(stage, partials, &first);
        lf_group_barrier(group);
        lf_stage_get(stage, partials, &first);
    } else {
        first = *options.prefix;
    }
    return own > 0 && own < real ? LF_APPLY(first, before) : first;
}

/* Returns what comes before this thread's value. */
LF_DEVICE LF_ITEM LF_OWN(scan_block)(lf_group group, LF_ITEM value, uint32_t real, LF_ITEM *total,
                                     void *storage, LF_OWN(options) options) {
    uint32_t threads = lf_group_threads(group), rank = lf_group_rank(group);
    uint32_t span = lf_raked_span(group, sizeof value), partials = lf_parts(threads, span);
    bool few = partials <= LF_LONGEST_RAKE;
    uint32_t each = few ? partials : lf_parts(partials, LF_TEAM_LANES);
    uint32_t rows = lf_parts(partials, each), index = rank % span;
    bool counts = real == threads || rank < real, seeded = options.prefix || options.look_back;
    lf_staging stage = lf_stage_partials(storage, group, partials, each, sizeof value);

    LF_ITEM own = value;
    value = LF_OWN(scan_lanes)(LF_TEAM_LANES, span, value, index, counts, options);
    if (counts && (index == span - 1 || rank == real - 1))
        lf_stage_put(stage, rank / span, &value);
    lf_group_barrier(group);

    LF_ITEM before = value;
    real = lf_parts(real, span);
    if (few) {
        before = LF_OWN(scan_few)(group, stage, partials, real, rank / span, total, options);
    } else {
        if (rank < LF_TEAM_LANES)
            LF_OWN(scan_partials)(stage, rows, real, rank, options);
        lf_group_barrier(group);
        lf_stage_get(stage, rank / span, &before);
        if (options.prefix || options.total)
            lf_stage_get(lf_stage_plain(storage, sizeof value), rows * each, total);
    }
    if (span == 1)
        return before;
    value = LF_OWN(leave_out)(LF_TEAM_LANES, value, own);
    if (index == 0 || !counts)
        return before;
    return rank >= span || seeded ? LF_APPLY(before, value) : value;
}

LF_DEVICE void LF_OWN(scan_tile)(lf_group group, LF_ITEM *items, uint32_t each, uint32_t count,
                                 void *storage, LF_OWN(options) options) {
    uint32_t real = lf_real_threads(group, each, count), own = lf_own_count(group, each, count);
    uint32_t rank = lf_group_rank(group);
    bool direct = lf_is_one_team(group) && each == 1 && !options.exclusive;
    LF_CHECK(!options.prefix || !options.look_back, "gives a scan both a prefix and a look-back");
    LF_ITEM value = LF_OWN(run_through)(items, each, own, options), total = {};
    if (lf_is_one_team(group))
        value = LF_OWN(scan_team)(lf_team_width(group), lf_group_threads(group), value, rank, real,
                                  !direct, &total, options);
    else
        value = LF_OWN(scan_block)(group, value, real, &total, storage, options);
    if (direct)
        items[0] = own > 0 ? value : items[0];
    else
        LF_OWN(scan_items)(items, each, own, value, rank > 0 || options.prefix || options.look_back,
                           options.exclusive, options);
    if (options.prefix && count > 0)
        *options.prefix = LF_APPLY(*options.prefix, total);
    if (options.total)
        *options.total = total;
}
