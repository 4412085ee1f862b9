# Builds one .cu file for each target: gpu (nvcc, where there is a toolkit), emu and check (the host compiler).

set(BMPLAB_TARGETS "")
if(BMPLAB_PROGRAMS)
  include(${CMAKE_CURRENT_LIST_DIR}/Emulator.cmake)
  list(APPEND BMPLAB_TARGETS emu check)
endif()

if(BMPLAB_CUDA)
  include(${CMAKE_CURRENT_LIST_DIR}/CudaToolkit.cmake)
endif()
if(NOT gpu IN_LIST BMPLAB_TARGETS)
  message(STATUS "No CUDA toolkit: building for the CPU and the emulator")
endif()

# bmplab_device_library(NAME STATIC|MODULE gpu|emu|check FILE.cu...)
# Files named *.gpu.cu are built for the GPU alone.
function(bmplab_device_library name kind target)
  if(target STREQUAL "gpu")
    add_library(${name} ${kind} ${ARGN})
    target_compile_options(${name} PUBLIC "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--expt-relaxed-constexpr>"
                                   PRIVATE -lineinfo -Xfatbin=-compress-all)
    target_link_libraries(${name} PUBLIC CUDA::cudart_static)
  else()
    list(FILTER ARGN EXCLUDE REGEX "\\.gpu\\.cu$")
    bmplab_emulated_library(${name} ${kind} ${target} ${ARGN})
  endif()
  target_link_libraries(${name} PUBLIC bmplab_headers)
endfunction()
