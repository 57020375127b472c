/* Which code object a device runs: its processor's own, or else its generic target's. The build
 * names no feature, so either runs with any setting of xnack and sramecc. */
#include "backend/hip/api.h"
#include "backend/hip/hip.h"
#include "core/arithmetic.h"
#include "core/error.h"

#include <stdio.h>
#include <string.h>

enum { MOST_MEMBERS = 8 };

/* The table of generic processors in LLVM's AMDGPUUsage. Digits do not decide: gfx1250 is no member
 * of gfx12-generic. */
static const struct {
    const char *name, *members[MOST_MEMBERS];
} generic_targets[] = {
    {"gfx9-generic", {"gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"}},
    {"gfx9-4-generic", {"gfx942", "gfx950"}},
    {"gfx10-1-generic", {"gfx1010", "gfx1011", "gfx1012", "gfx1013"}},
    {"gfx10-3-generic",
     {"gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"}},
    {"gfx11-generic",
     {"gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153"}},
    {"gfx12-generic", {"gfx1200", "gfx1201"}},
};

static const char *generic_target(const char *own) {
    for (size_t i = 0; i < LF_LENGTH(generic_targets); i++)
        for (int member = 0; member < MOST_MEMBERS && generic_targets[i].members[member]; member++)
            if (strcmp(generic_targets[i].members[member], own) == 0)
                return generic_targets[i].name;
    return nullptr;
}

lf_status lf_hip_choose_target(lf_processor *processor, const char *target_id) {
    lf_device_info *info = &processor->info;
    snprintf(info->target, sizeof info->target, "%.*s", (int)strcspn(target_id, ":"), target_id);
    const char *generic = generic_target(info->target);
    bool loads_generic = lf_hip.version >= HIP_GENERIC_VERSION;
    if (lf_images_have_target(info->target)) {
        processor->portable_target = loads_generic ? generic : nullptr;
        return LF_OK;
    }
    if (!generic || !lf_images_have_target(generic))
        return LF_FAIL(LF_ERROR_UNAVAILABLE,
                       "this build has no code for %s; add %s to LANEFOLD_TARGETS", info->model,
                       info->target);
    if (!loads_generic)
        return LF_FAIL(LF_ERROR_UNAVAILABLE,
                       "the code for %s is %s, which needs ROCm 6.4 or later; or add %s to "
                       "LANEFOLD_TARGETS",
                       info->model, generic, info->target);
    snprintf(info->target, sizeof info->target, "%s", generic);
    return LF_OK;
}
