# Run by the build: cmake -Dstem=<module>.<target> -Dsource=<file> -P Signatures.cmake
# Turns the constants that LF_KERNEL defines under LF_DESCRIBE, in <stem>.ll, into <stem>.inc and
# <stem>.csv. Its launch bounds keep an NVIDIA kernel within the registers that its block can have.

file(STRINGS ${stem}.ll lines REGEX "^@lf_signature_")
if(NOT lines)
  message(FATAL_ERROR "${source} has no LF_KERNEL")
endif()
set(number "i32 ([0-9]+)")
foreach(line IN LISTS lines)
  if(NOT line MATCHES "^@lf_signature_([A-Za-z0-9_]+) .*${number}, ${number}, ${number}, ${number}")
    message(FATAL_ERROR "Cannot read a kernel's signature from: ${line}")
  endif()
  math(EXPR threads "${CMAKE_MATCH_2} * ${CMAKE_MATCH_3} * ${CMAKE_MATCH_4}")
  string(APPEND signatures "    {\"${CMAKE_MATCH_1}\", "
    "{${CMAKE_MATCH_2}, ${CMAKE_MATCH_3}, ${CMAKE_MATCH_4}}, ${CMAKE_MATCH_5}},\n")
  string(APPEND bounds "${CMAKE_MATCH_1},nvvm.maxntid=${threads}\n")
endforeach()
file(WRITE ${stem}.inc "${signatures}")
file(WRITE ${stem}.csv "${bounds}")
