/* Scans segments of any lengths. A block stages its share of the items (see partition.h), gives
 * each segment a team to suit it (see share.h), and copies the results out. A warp takes a long
 * tile as four pieces. Every tile of the block publishes before any waits, or a wait would hold up
 * a total that later blocks need, and the blocks would run one after another. */
#pragma once

#include "ops/common/gpu/share.h"
#include "ops/scan/gpu/look_back.h"
#include "ops/scan/gpu/piece.h"
#include "ops/scan/gpu/ticket.h"

typedef struct segment_block {
    const lf_scan_segments_arguments *arguments;
    share mine;
    strip input, output;
    lane initial;
} segment_block;

LF_DEVICE scan_piece piece_at(const segment_block *self, int32_t start, int32_t length,
                              uint32_t levels, bool swizzled) {
    enum { SWIZZLE_SHIFT = 2 }; /* four threads' items of four bytes span the banks */
    return (scan_piece){{self->input.origin + start * self->input.step, self->input.step},
                        {self->output.origin + start * self->output.step, self->output.step},
                        length,
                        self->arguments->spare,
                        self->initial,
                        self->arguments->stages[0] == self->arguments->stages[1],
                        levels,
                        swizzled ? SWIZZLE_SHIFT : WARP_LEVELS,
                        LF_SEGMENT_SLOTS};
}

LF_DEVICE void scan_short(const segment_block *self, piece segment, uint32_t levels,
                          bool swizzled) {
    write_piece(&self->arguments->ends.rule,
                piece_at(self, segment.start, segment.length, levels, swizzled), false, (span){});
}

typedef struct long_job {
    post tile;
    lane *totals; /* of its pieces, and then of the largest group that it closes */
    int32_t start, length;
    bool alone;     /* it is its segment's only tile */
    bool publishes; /* it is whole, so no other segment's tile starts in the same 1,024 items */
} long_job;

LF_DEVICE long_job long_job_at(const segment_block *self, uint32_t index) {
    const lf_scan_segments_arguments *arguments = self->arguments;
    lf_long_tile tile = long_tiles(&arguments->partition)[index];
    int64_t first = self->mine.first_item + tile.start - tile.begin;
    int32_t length = (int32_t)LF_MINIMUM(tile.length - first, LF_SEGMENT_TILE);
    bool alone = tile.length <= LF_SEGMENT_TILE;
    return (long_job){{arguments->ends.board, (uint64_t)tile.begin / LF_SEGMENT_TILE,
                       (uint32_t)((uint64_t)first / LF_SEGMENT_TILE), true, true, LF_WARP},
                      (lane *)shared_at(arguments->partition.end) + index * LF_LONG_TOTALS,
                      tile.start,
                      length,
                      alone,
                      !alone && length == LF_SEGMENT_TILE};
}

LF_DEVICE scan_piece long_piece(const segment_block *self, const long_job *job, int32_t index) {
    return piece_at(self, job->start + index * LF_SHORT_SEGMENT,
                    job->length - index * LF_SHORT_SEGMENT, WARP_LEVELS, true);
}

/* Reads the pieces' totals, and climbs through them. */
LF_DEVICE lane climb_pieces(lf_reading reading, const long_job *job, lane *trees) {
    LF_UNROLL
    for (int i = 0; i < LF_LONG_PIECES; i++)
        trees[i] = job->totals[i];
    return thread_climb(reading, trees, LF_LONG_PIECES);
}

LF_DEVICE void total_long_tile(const segment_block *self, long_job job) {
    lf_reading reading = self->arguments->ends.rule.reading;
    lane totals[LF_LONG_PIECES];
    LF_UNROLL
    for (int i = 0; i < LF_LONG_PIECES; i++) {
        totals[i] = piece_total(reading, long_piece(self, &job, i));
        if (warp_lane() == 0)
            job.totals[i] = totals[i];
    }
    if (job.publishes)
        publish(job.tile, 0, thread_climb(reading, totals, LF_LONG_PIECES));
}

LF_DEVICE void write_long_tile(const segment_block *self, long_job job) {
    const lf_scan_rule *rule = &self->arguments->ends.rule;
    lane afters[LF_LONG_PIECES];
    span ends = span_from_start(rule, climb_pieces(rule->reading, &job, afters));
    if (!job.alone)
        ends = look_back(rule, job.tile, job.totals[LF_LONG_PIECES], nullptr);
    thread_descend(rule->reading, afters, LF_LONG_PIECES, ends, false);
    LF_ROLLED
    for (int32_t i = 0; i * LF_SHORT_SEGMENT < job.length; i++) {
        write_piece(rule, long_piece(self, &job, i), true, (span){ends.before, afters[0]});
        ends.before = afters[0];
        LF_UNROLL
        for (int next = 1; next < LF_LONG_PIECES; next++)
            afters[next - 1] = afters[next];
    }
}

LF_DEVICE void scan_listed(const segment_block *self) {
    const lf_partition *partition = &self->arguments->partition;
    lf_reading reading = self->arguments->ends.rule.reading;
    uint32_t long_count = list_counts()[LF_SEGMENT_CLASSES];
    LF_ROLLED
    for (uint32_t i = warp_index(); i < long_count; i += LF_WARPS)
        total_long_tile(self, long_job_at(self, i));
    lf_block_barrier();
    LF_ROLLED
    for (uint32_t i = warp_index(); i < long_count; i += LF_WARPS) {
        long_job job = long_job_at(self, i);
        lane trees[LF_LONG_PIECES];
        lane closed = climb_pieces(reading, &job, trees);
        if (job.publishes)
            closed = close_groups(reading, job.tile, closed, nullptr);
        if (warp_lane() == 0)
            job.totals[LF_LONG_PIECES] = closed;
    }
    lf_warp_barrier(LF_WARP);
    LF_ROLLED
    for (int size_class = 0; size_class < LF_SEGMENT_CLASSES; size_class++) {
        LF_ROLLED
        for (uint32_t first = first_of_class(size_class); first < list_counts()[size_class];
             first += LF_BLOCK / 2 >> size_class)
            scan_short(self, listed_piece(partition, size_class, first), (uint32_t)size_class + 1,
                       true);
    }
    LF_ROLLED
    for (uint32_t i = warp_index(); i < long_count; i += LF_WARPS)
        write_long_tile(self, long_job_at(self, i));
}

LF_KERNEL(scan_segments, LF_BLOCK, lf_scan_segments_arguments) {
    const lf_scan_ends *ends = &arguments.ends;
    const lf_partition *partition = &arguments.partition;
    const int64_t *strides = arguments.strides;
    segment_block self = {&arguments, open_share(partition, take_ticket(ends).block)};
    if (partition->flags->refused)
        return;

    /* Stage the items. */
    uint32_t size = lf_item_size(ends->rule.reading.type),
             output_size = lf_item_size(ends->rule.output);
    char *input = (char *)ends->input + self.mine.first_item * strides[LF_INPUT];
    char *output = ends->output + self.mine.first_item * strides[LF_OUTPUT];
    self.input =
        strip_for(arguments.stages[LF_INPUT], partition->capacity, input, strides[LF_INPUT], size);
    self.output = strip_for(arguments.stages[LF_OUTPUT], partition->capacity, output,
                            strides[LF_OUTPUT], output_size);
    stretch items = {input, strides[LF_INPUT], self.mine.items, size};
    load_strip(self.input, items, (bounds){ends->input_low, ends->input_high});
    prefetch_after(items, ends->ahead, ends->length - self.mine.first_item);
    self.initial = prefix_initial(&ends->rule);

    /* Take the tiny segments, and list the rest. */
    sorting round = start_sorting(partition, self.mine);
    do {
        if (lf_warp_any(round.tiny.length > 0, LF_WARP))
            scan_short(&self, round.tiny, 0, false);
    } while (keep_sorting(partition, self.mine, &round));
    lf_block_barrier();
    scan_listed(&self);
    lf_block_barrier();
    store_strip(self.output, (stretch){output, strides[LF_OUTPUT], self.mine.items, output_size});
}
