file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(lanefold PRIVATE ${sources})
add_subdirectory(cpu)
add_subdirectory(gpu)
