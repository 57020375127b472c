#include "backend/images.h"

#include "core/error.h"

#include <lanefold/device.h>

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

const char *lf_embedded_targets(void) { return lf_image_targets; }

const lf_image *lf_image_find(const lf_image *images, const char *module, const char *target) {
    for (const lf_image *image = images; image->module; image++)
        if (strcmp(image->target, target) == 0 && (!module || strcmp(image->module, module) == 0))
            return image;
    return nullptr;
}

bool lf_images_have_target(const char *target) {
    return lf_image_find(lf_images, nullptr, target) != nullptr;
}

lf_status lf_image_unpack(const lf_image *image, void **code, size_t *bytes) {
    void *base = nullptr;
    size_t base_bytes = 0;
    if (image->base_target)
        LF_TRY(lf_image_unpack(lf_image_find(lf_images, image->base_module, image->base_target),
                               &base, &base_bytes));
    ZSTD_DCtx *decoder = ZSTD_createDCtx();
    *bytes = ZSTD_getFrameContentSize(image->data, image->bytes);
    *code = calloc(*bytes + 1, 1);
    bool unpacked =
        decoder && *code && !ZSTD_isError(ZSTD_DCtx_refPrefix(decoder, base, base_bytes)) &&
        ZSTD_decompressDCtx(decoder, *code, *bytes, image->data, image->bytes) == *bytes;
    ZSTD_freeDCtx(decoder);
    free(base);
    if (unpacked)
        return LF_OK;
    free(*code);
    return LF_FAIL(LF_ERROR_MEMORY, "no memory to unpack module %s", image->module);
}
