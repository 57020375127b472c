target_sources(lanefold PRIVATE run.c)

# These need more shared memory than any AMD GPU has.
lanefold_add_kernels(buckets planning.c NOT_ON_AMD keys_u32)
lanefold_add_kernels(pieces pieces/kernel.c NOT_ON_AMD
  split_u32 finish_u32 split_tags_u32 finish_tags_u32)
