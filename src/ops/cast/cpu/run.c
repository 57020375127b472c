/* Chooses the CPU kernel of a cast. */
#include "ops/cast/cpu/run.h"

#include "backend/cpu/pool.h"
#include "ops/cast/cpu/kernels.h"

LF_ISA_DECLARE(lf_cast_route, lf_cast_direct_u8);
LF_ISA_DECLARE(lf_cast_route, lf_cast_binades_u8);
LF_ISA_DECLARE(lf_cast_route, lf_cast_narrow_u8);
LF_ISA_DECLARE(lf_cast_route, lf_cast_sixteens_u8);
LF_ISA_DECLARE(lf_cast_route, lf_cast_table_u8);
LF_ISA_DECLARE(lf_cast_route, lf_cast_wide_u8);

enum { DIRECT, BINADES, NARROW, SIXTEENS, TABLE, WIDE };

/* An instruction set lacks those that it would not gain from. */
static const lf_cast_route *const routes[][LF_ISA_COUNT] = {
    [DIRECT] = LF_ISA_LIST(lf_cast_direct_u8),     [BINADES] = LF_ISA_LIST(lf_cast_binades_u8),
    [NARROW] = LF_ISA_LIST(lf_cast_narrow_u8),     [TABLE] = LF_ISA_LIST(lf_cast_table_u8),
    [SIXTEENS] = LF_ISA_LIST(lf_cast_sixteens_u8), [WIDE] = LF_ISA_LIST(lf_cast_wide_u8),
};

static bool is_direct(lf_cast_job job) {
    bool plain = job.rounding == LF_NEAREST_EVEN && !(job.saturate && lf_type_is_float(job.from));
    if (job.to == LF_F64 || (job.to == LF_F32 && !lf_fits_f32(job.from)))
        return plain;
    return lf_cast_wraps(job) ||
           (job.to == job.from && (job.to == LF_F16 || job.to == LF_BF16) && plain);
}

lf_map_run *lf_cast_kernel(lf_isa isa, lf_cast_job job) {
    if (lf_fits_binades(job))
        return routes[BINADES][isa]->run;
    return routes[is_direct(job) ? DIRECT : lf_cast_is_narrow(job) ? NARROW : WIDE][isa]->run;
}

/* Null if arithmetic is quicker. */
static const lf_cast_route *table_route(lf_isa isa, lf_cast_job job) {
    bool whole_bytes = lf_code_bits(job.from) == 8;
    if (!lf_cast_has_table(job, 16) || (whole_bytes && is_direct(job)))
        return nullptr;
    if (routes[TABLE][isa])
        return routes[TABLE][isa];
    return !whole_bytes || lf_code_bits(job.to) <= 8 ? routes[SIXTEENS][isa] : nullptr;
}

typedef struct preparation {
    const lf_cast_route *route;
    lf_cast_job job;
    lf_cast_tables *tables;
} preparation;

static void prepare(void *argument, int32_t) {
    preparation *self = argument;
    self->route->prepare(self->job, self->tables);
}

lf_status lf_cast_cpu(lf_context *context, lf_map *map, lf_cast_job job) {
    lf_isa isa = context->cpu.isa;
    const lf_cast_route *route = table_route(isa, job);
    if (!route || map->items < LF_CAST_TABLE_ITEMS)
        return lf_map_cpu(context, map, lf_cast_kernel(isa, job), &job, LF_CAST_COST);
    lf_cast_tables tables;
    /* The pool sets the standard float mode. */
    lf_pool_run(1, true, prepare, &(preparation){route, job, &tables});
    return lf_map_cpu(context, map, route->run, &tables, 0);
}
