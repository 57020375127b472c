target_sources(lanefold PRIVATE count.c run.c work.c)
lanefold_add_cpu_kernels(lanefold histogram SOURCES kernels.c VARIANTS bins_u32 bins_u64)

# Skylake decodes a loop afresh each time if its jump crosses such a boundary, which slows it by half.
if(NOT "neon" IN_LIST lanefold_isas)
  set_source_files_properties(count.c TARGET_DIRECTORY lanefold
    PROPERTIES COMPILE_OPTIONS -mbranches-within-32B-boundaries)
endif()
