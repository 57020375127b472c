/* Modules and launches. An image must be a code object for the current device, by the ELF rules of
 * LLVM's AMDGPUUsage. The file of the build that holds the same bytes names the module, whose
 * kernels then come from the emulator. */
#include "double.h"

#include <dlfcn.h>
#include <elf.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>

enum {
    OSABI_AMDGPU_HSA = 64,
    CODE_OBJECT_V6 = 4,
    MACHINE_MASK = 0xFF,
    NEEDS_XNACK_SETTING = 0x200,
    NEEDS_SRAMECC_SETTING = 0x800,
    WAVE_32_PROPERTY = 1 << 10,
    FIRST_GENERIC_VERSION = 60400000,
};

struct ihipModule_t {
    const char *image, *copy;
    size_t bytes;
    int device;
    char name[64];
};

typedef struct descriptor {
    uint32_t static_shared_bytes, private_bytes, argument_bytes;
    char unused[44];
    uint16_t properties;
} descriptor;

struct ihipModuleSymbol_t {
    hipModule_t module;
    descriptor code;
    const lf_emulator_kernel *kernel;
};

static void check_header(const Elf64_Ehdr *header, const model *device) {
    RULE(memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_machine == EM_AMDGPU &&
             header->e_type == ET_DYN && header->e_ident[EI_OSABI] == OSABI_AMDGPU_HSA &&
             header->e_ident[EI_ABIVERSION] <= CODE_OBJECT_V6,
         "the image is no linked AMD code object of version 6 or less");
    unsigned machine = header->e_flags & MACHINE_MASK;
    RULE(machine == device->machine ||
             (machine == device->generic_machine && runtime_version() >= FIRST_GENERIC_VERSION),
         "the image is for machine %#x, which %s does not run", machine, device->processor);
    RULE(!(header->e_flags & (NEEDS_XNACK_SETTING | NEEDS_SRAMECC_SETTING)),
         "the image depends on a setting of xnack or sramecc");
}

static void identify(hipModule_t self) {
    glob_t files;
    char *bytes = malloc(self->bytes);
    RULE(glob(KERNEL_DIRECTORY "/*.gfx*", 0, nullptr, &files) == 0, "the build has no AMD code");
    for (char **path = files.gl_pathv; *path && !self->copy; path++) {
        FILE *file = fopen(*path, "rb");
        RULE(file, "cannot open %s", *path);
        if (fread(bytes, 1, self->bytes, file) == self->bytes &&
            memcmp(bytes, self->image, self->bytes) == 0) {
            const char *name = basename(*path);
            snprintf(self->name, sizeof self->name, "%.*s", (int)strcspn(name, "."), name);
            self->copy = bytes;
        }
        fclose(file);
    }
    globfree(&files);
    RULE(self->copy, "the image is none of those that the build made");
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
    ENTER;
    require_no_strict_capture("loading");
    const Elf64_Ehdr *header = image;
    check_header(header, devices[current_device]);
    *module = malloc(sizeof **module);
    **module = (struct ihipModule_t){
        image, nullptr, header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr), current_device};
    identify(*module);
    return hipSuccess;
}

static void check_module(hipModule_t self) {
    RULE(self->device == current_device, "module %s is not the current device's", self->name);
    RULE(memcmp(self->image, self->copy, self->bytes) == 0, "the image of %s is gone", self->name);
}

static const descriptor *find_descriptor(const char *image, const char *kernel) {
    const Elf64_Ehdr *header = (const void *)image;
    const Elf64_Shdr *sections = (const void *)(image + header->e_shoff);
    for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
        const Elf64_Sym *symbols = (const void *)(image + table->sh_offset);
        for (size_t i = 0; table->sh_type == SHT_DYNSYM && i < table->sh_size / sizeof *symbols;
             i++) {
            const char *name = image + sections[table->sh_link].sh_offset + symbols[i].st_name;
            if (strncmp(name, kernel, strlen(kernel)) != 0 ||
                strcmp(name + strlen(kernel), ".kd") != 0)
                continue;
            const Elf64_Shdr *home = &sections[symbols[i].st_shndx];
            return (const void *)(image + home->sh_offset + symbols[i].st_value - home->sh_addr);
        }
    }
    return nullptr;
}

static const lf_emulator_kernel *find_kernel(const char *module, const char *name,
                                             unsigned wave_size) {
    if (strcmp(name, "self_test") == 0 && has_fault("wave"))
        wave_size = 32 + 64 - wave_size;
    else if (strcmp(name, "self_test") == 0 && wave_size == 64 && getenv("HIP_DOUBLE_FAULT"))
        module = "faulty";
    char path[PATH_MAX]; /* of a user's module; the library's are linked in */
    snprintf(path, sizeof path, KERNEL_DIRECTORY "/%s.emu%u", module, wave_size);
    dlopen(path, RTLD_NOW);
    for (const lf_emulator_kernel *each = lf_emulator_kernels(); each; each = each->next)
        if (each->wave_size == wave_size && strcmp(each->module, module) == 0 &&
            strcmp(each->name, name) == 0)
            return each;
    broken_rule("the emulator has no %s in %s", name, module);
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
    ENTER;
    check_module(module);
    const descriptor *code = find_descriptor(module->image, name);
    if (!code)
        return fail(hipErrorNotFound);
    unsigned wave_size = code->properties & WAVE_32_PROPERTY ? 32 : 64;
    RULE(wave_size == devices[current_device]->wave_size, "%s has %u lanes", name, wave_size);
    *function = malloc(sizeof **function);
    **function =
        (struct ihipModuleSymbol_t){module, *code, find_kernel(module->name, name, wave_size)};
    return hipSuccess;
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute,
                               hipFunction_t function) {
    ENTER;
    check_module(function->module);
    RULE(attribute == HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, "attribute %d is not modelled",
         attribute);
    *value = (int)function->code.static_shared_bytes;
    return hipSuccess;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned blocks_x, unsigned blocks_y,
                                 unsigned blocks_z, unsigned threads_x, unsigned threads_y,
                                 unsigned threads_z, unsigned shared_bytes, hipStream_t stream,
                                 void **parameters, void **extra) {
    ENTER;
    check_module(function->module);
    const lf_emulator_kernel *kernel = function->kernel;
    operation work = {
        .bytes = shared_bytes, .kernel = kernel, .blocks = {blocks_x, blocks_y, blocks_z}};
    const uint64_t threads[] = {threads_x, threads_y, threads_z};
    for (int axis = 0; axis < 3; axis++)
        RULE(threads[axis] == LF_EXTENT(kernel->block, axis) && work.blocks[axis] > 0 &&
                 threads[axis] * work.blocks[axis] < 1ULL << 32,
             "%s cannot have this grid along axis %d", kernel->name, axis);
    RULE(shared_bytes + function->code.static_shared_bytes <= devices[current_device]->shared_bytes,
         "%s asks for too much shared memory", kernel->name);
    RULE(!parameters && extra && extra[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER &&
             extra[2] == HIP_LAUNCH_PARAM_BUFFER_SIZE && extra[4] == HIP_LAUNCH_PARAM_END,
         "the arguments are not in a well-formed `extra` alone");
    size_t bytes = *(size_t *)extra[3];
    RULE(bytes == kernel->argument_bytes && bytes <= function->code.argument_bytes &&
             bytes <= sizeof work.arguments,
         "%s does not take %zu bytes of arguments", kernel->name, bytes);
    memcpy(work.arguments, extra[1], bytes);
    enqueue(stream, &work);
    return hipSuccess;
}
