target_sources(lanefold PRIVATE binning.c histogram.c range.c reference.c)

add_subdirectory(cpu)
add_subdirectory(gpu)
