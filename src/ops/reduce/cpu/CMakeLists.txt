file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(lanefold PRIVATE ${sources} nulls/batch.c nulls/run.c)

lanefold_read_variants(extra.def narrow_variants)
lanefold_add_cpu_kernels(lanefold reduce SOURCES kernels/kernels.c
  VARIANTS ${variants} ${narrow_variants})
lanefold_add_cpu_kernels(lanefold nulls SOURCES nulls/kernels.c VARIANTS ${lean_variants})

list(REMOVE_ITEM lanefold_isas baseline)
file(STRINGS extra.def widening_variants REGEX "^WIDENING")
foreach(line IN LISTS widening_variants)
  string(REGEX MATCH "\\((.+), (.+), (.+)\\)" line ${line})
  lanefold_add_cpu_kernels(lanefold reduce_${CMAKE_MATCH_3} SOURCES kernels/kernels.c
    VARIANTS ${CMAKE_MATCH_1}_${CMAKE_MATCH_2} FLAGS -DLF_ITEM=${CMAKE_MATCH_3})
endforeach()
