target_sources(lanefold PRIVATE run.c sheet.c sweep.c)

add_subdirectory(combine)
add_subdirectory(fold)
add_subdirectory(move)
