# liblanefold_check.so, the conformance checker. It sees the library's public headers only.

if(PROJECT_IS_TOP_LEVEL)
  set(required REQUIRED)
endif()
find_library(LANEFOLD_MPFR_LIBRARY mpfr ${required})
find_library(LANEFOLD_GMP_LIBRARY gmp ${required})
if(NOT LANEFOLD_MPFR_LIBRARY OR NOT LANEFOLD_GMP_LIBRARY)
  message(STATUS "Leaving out lanefold_check, which needs MPFR")
  return()
endif()
find_package(Threads REQUIRED)

lanefold_add_module(check_kernels kernels/gpu.c INCLUDE_DIRECTORIES .)

# The oracle is apart so that its own tests can link it.
file(GLOB sources CONFIGURE_DEPENDS error.c oracle/*.c inputs/*.c)
add_library(lanefold_oracle STATIC ${sources})
target_include_directories(lanefold_oracle PUBLIC .)
target_link_libraries(lanefold_oracle PUBLIC lanefold ${LANEFOLD_MPFR_LIBRARY} ${LANEFOLD_GMP_LIBRARY})

file(GLOB sources CONFIGURE_DEPENDS check.c run/*.c subjects/*.c)
add_library(lanefold_check SHARED ${sources})
target_link_libraries(lanefold_check PUBLIC lanefold
  PRIVATE lanefold_oracle check_kernels Threads::Threads)
set_target_properties(lanefold_check PROPERTIES BUILD_RPATH_USE_ORIGIN ON INSTALL_RPATH $ORIGIN)

# Which loops become vector code changes only the time that a sweep takes.
foreach(isa IN LISTS lanefold_isas)
  add_library(check_${isa} OBJECT kernels/cpu.c kernels/cpu_header.c)
  target_compile_options(check_${isa} PRIVATE -DISA=${isa} ${LANEFOLD_ISA_FLAGS_${isa}}
    $<$<CONFIG:Release>:-O2> -fno-unroll-loops -fno-slp-vectorize -Wno-pass-failed)
  target_link_libraries(check_${isa} PRIVATE lanefold_oracle)
  target_sources(lanefold_check PRIVATE $<TARGET_OBJECTS:check_${isa}>)
endforeach()
