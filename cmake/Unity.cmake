# CI builds with CMAKE_UNITY_BUILD, which parses the headers once a target. These files cannot join their neighbours:
# Highway includes a SIMD file once for each instruction set, Boost.Test needs its main to come first, and the others
# reuse a neighbour's private names.
file(GLOB apart
  lab/kernels/*/simd*.cpp lab/kernels/conv/few_taps.cu lab/kernels/sort/pieces.cu
  lab/drivers/shared/report_json.cpp lab/exercises/*/exercise.cpp lab/grader/rubric.cpp
  tests/support/main.cpp tests/bmp/fuzz/*.cpp tests/emulator/runtime_calls.cu)
foreach(folder lab/kernels lab/drivers lab/grader tests tests/bmp tests/emulator)
  set_source_files_properties(${apart} DIRECTORY ${folder} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endforeach()
