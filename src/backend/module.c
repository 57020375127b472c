#include "backend/module.h"

#include "core/error.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct lf_loaded_module {
    void *handle;
    lf_kernel kernels[]; /* each is ready once its handle is stored */
} lf_loaded_module;

static lf_status choose_image(const lf_processor *processor, const lf_module *module,
                              const lf_image **image) {
    const lf_image *images = module->images ? module->images : lf_images;
    const char *target = processor->info.target;
    if (processor->device.kind == LF_DEVICE_EMULATOR)
        target = processor->info.name;
    *image = lf_image_find(images, module->name, target);
    if (!*image && processor->portable_target)
        *image = lf_image_find(images, module->name, processor->portable_target);
    if (!*image)
        return LF_FAIL(LF_ERROR_UNAVAILABLE, "module %s was built without the target %s, for %s",
                       module->name, processor->info.target, processor->info.name);
    return LF_OK;
}

static size_t count_kernels(const lf_image *image) {
    size_t count = 0;
    while (image->signatures && image->signatures[count].name)
        count++;
    return image->signatures ? count : LF_MODULE_KERNELS;
}

static lf_status load_locked(const lf_processor *processor, lf_module *module, int number) {
    /* The emulator has the library's kernels in a file of its own. */
    const lf_image *image = &(lf_image){module->name};
    if (module->images || processor->device.kind != LF_DEVICE_EMULATOR)
        LF_TRY(choose_image(processor, module, &image));
    lf_loaded_module *loaded = module->loaded[processor->slot];
    if (!loaded) {
        loaded = calloc(1, sizeof *loaded + count_kernels(image) * sizeof *loaded->kernels);
        if (!loaded)
            return LF_FAIL(LF_ERROR_MEMORY, "no memory to load module %s", module->name);
        __atomic_store_n(&module->loaded[processor->slot], loaded, __ATOMIC_RELEASE);
    }
    if (loaded->kernels[number].handle)
        return LF_OK;
    const char *name =
        image->signatures ? image->signatures[number].name : module->kernel_names[number];
    lf_kernel kernel = {};
    LF_TRY(processor->backend->load(processor, image, &loaded->handle, name, &kernel));
    loaded->kernels[number].static_shared_bytes = kernel.static_shared_bytes;
    __atomic_store_n(&loaded->kernels[number].handle, kernel.handle, __ATOMIC_RELEASE);
    return LF_OK;
}

lf_status lf_module_load(const lf_processor *processor, lf_module *module, int number,
                         lf_kernel *kernel) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    lf_loaded_module *loaded = __atomic_load_n(&module->loaded[processor->slot], __ATOMIC_ACQUIRE);
    if (!loaded || !__atomic_load_n(&loaded->kernels[number].handle, __ATOMIC_ACQUIRE)) {
        pthread_mutex_lock(&lock);
        lf_status status = load_locked(processor, module, number);
        pthread_mutex_unlock(&lock);
        LF_TRY(status);
    }
    *kernel = module->loaded[processor->slot]->kernels[number];
    return LF_OK;
}

lf_status lf_module_check(const lf_module *module) {
    LF_REQUIRE(module);
    if (strcmp(module->version, LF_VERSION) != 0)
        return LF_FAIL(LF_ERROR_UNAVAILABLE, "module %s was built with Lanefold %s, and this is %s",
                       module->name, module->version, LF_VERSION);
    return LF_OK;
}

lf_status lf_module_find(const lf_context *context, lf_module *module, const char *name,
                         lf_user_kernel *kernel) {
    if (lf_context_is_cpu(context))
        return LF_FAIL(LF_ERROR_UNAVAILABLE,
                       "a CPU context launches no kernels; emu32 and emu64 can run %.64s slowly",
                       name);
    const lf_image *image;
    LF_TRY(choose_image(context->processor, module, &image));
    const lf_signature *all = image->signatures;
    for (kernel->signature = all; kernel->signature->name; kernel->signature++)
        if (strcmp(kernel->signature->name, name) == 0)
            return lf_module_load(context->processor, module, (int)(kernel->signature - all),
                                  &kernel->loaded);
    lf_set_error("module %s has no kernel \"%.64s\"; it has", module->name, name);
    for (const lf_signature *each = all; each->name; each++)
        lf_set_error("%s%s %s", lf_last_error(), each == all ? "" : ",", each->name);
    return LF_ERROR_ARGUMENT;
}
