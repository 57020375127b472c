target_sources(lanefold PRIVATE self_test.c)
lanefold_add_kernels(self kernel.c test_u32)
