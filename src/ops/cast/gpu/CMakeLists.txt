lanefold_add_kernels(cast kernels.c table_u8 narrow_f32 wide_u64)
