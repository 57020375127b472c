#include "ops/quantize/cpu/writer.h"

#include "ops/quantize/packing.h"

#include <string.h>

void lf_writer_start(lf_writer *self, const lf_map_kernels *kernels) {
    self->start = self->end = nullptr;
    self->kernels = kernels;
    self->edge_count = 0;
}

static size_t phase_of(const char *address) { return (uintptr_t)address % LF_CACHE_LINE; }

static void write_line(lf_writer *self) {
    size_t bytes = (uintptr_t)self->end - (uintptr_t)self->start;
    if (bytes == LF_CACHE_LINE)
        self->kernels->stream(self->start, self->line, LF_CACHE_LINE);
    else if (bytes)
        memcpy(self->start, self->line + phase_of(self->start), bytes);
}

void lf_writer_stream(lf_writer *self, char *to, const char *from, int64_t bytes) {
    size_t head = -(uintptr_t)to % LF_CACHE_LINE;
    size_t body = ((size_t)bytes - head) / LF_CACHE_LINE * LF_CACHE_LINE;
    if (to != self->end) {
        write_line(self);
        self->start = to;
    }
    memcpy(self->line + phase_of(to), from, LF_CACHE_LINE);
    self->end = to + head;
    self->kernels->stream(to + head, from + head, (uint32_t)body);
    write_line(self);
    memcpy(self->line, from + head + body, LF_CACHE_LINE);
    self->start = to + head + body;
    self->end = to + bytes;
}

static void write_edges(lf_writer *self) {
    for (const lf_edge *edge = self->edges; edge < self->edges + self->edge_count; edge++)
        lf_merge_byte(edge->byte, edge->mask, edge->bits);
    self->edge_count = 0;
}

void lf_writer_merge(lf_writer *self, lf_edge edge) {
    if (self->edge_count == LF_MOST_EDGES)
        write_edges(self);
    __builtin_prefetch(edge.byte, 1);
    self->edges[self->edge_count] = edge;
    self->edge_count += edge.mask != 0;
}

void lf_writer_finish(lf_writer *self) {
    write_line(self);
    write_edges(self);
}
