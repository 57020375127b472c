lanefold_add_kernels(math kernels.c f16_u32 bf16_u32)
