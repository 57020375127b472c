lanefold_add_kernels(fold_keys kernels.c prepare_u32)
