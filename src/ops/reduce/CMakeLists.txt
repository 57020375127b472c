lanefold_read_variants(variants.def variants)
lanefold_read_variants(lean_variants.def lean_variants)

file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(lanefold PRIVATE ${sources} reference/run.c)
lanefold_add_variants(lanefold reduce_reference SOURCES reference/kernel.c VARIANTS ${variants}
  FLAGS -O1)

add_subdirectory(cpu)
add_subdirectory(gpu)
