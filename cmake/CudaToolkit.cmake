# Enables CUDA where there is a toolkit: finds nvcc, a host compiler that it accepts, and the GPUs to build for.

if(DEFINED CMAKE_CUDA_COMPILER)
  set(nvcc ${CMAKE_CUDA_COMPILER})
elseif(DEFINED ENV{CUDACXX})
  separate_arguments(nvcc UNIX_COMMAND "$ENV{CUDACXX}")
else()
  find_program(nvcc nvcc PATHS ENV CUDA_PATH PATH_SUFFIXES bin NO_CACHE)
endif()
if(NOT nvcc)
  return()
endif()

function(bmplab_nvcc_accepts result compiler)
  execute_process(COMMAND ${nvcc} -ccbin ${compiler} -E -x cu /dev/null RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# CUDA 13 stops at GCC 15 and CUDA 12.4 at GCC 13, so nvcc gets an older GCC than the rest of the build.
if(NOT CMAKE_CUDA_COMPILER_LOADED AND NOT CMAKE_CUDA_HOST_COMPILER AND NOT DEFINED ENV{CUDAHOSTCXX})
  find_program(CMAKE_CUDA_HOST_COMPILER NAMES g++ g++-15 g++-14 g++-13 g++-12 VALIDATOR bmplab_nvcc_accepts)
  if(NOT CMAKE_CUDA_HOST_COMPILER)
    message(FATAL_ERROR "${nvcc} accepts no g++ on the PATH. Install an older one beside GCC 16, such as g++-13, "
                        "or name one with -DCMAKE_CUDA_HOST_COMPILER=. -DBMPLAB_CUDA=OFF builds without the GPU.")
  endif()
endif()

# The GPUs in this machine; with none, PTX that the driver compiles for any card from the T4 up.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE found RESULT_VARIABLE failed ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" found "${found}")
  string(REPLACE "." "" found "${found}")
  if(failed OR NOT found)
    set(found 75-virtual)
  endif()
  list(REMOVE_DUPLICATES found)
  set(CMAKE_CUDA_ARCHITECTURES ${found} CACHE STRING "CUDA architectures")
endif()

enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
set(CMAKE_CUDA_FLAGS_RELEASE "-O2 -DNDEBUG")
# Links search the toolkit's folders alone: the older GCC's would hide the C++ library of GCC 16.
set(CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES ${CMAKE_CUDA_HOST_IMPLICIT_LINK_DIRECTORIES})
list(APPEND BMPLAB_TARGETS gpu)
