cmake_minimum_required(VERSION 4.4)
project(bmplab VERSION 0.1.0 DESCRIPTION "CUDA image labs, from naive to optimized" LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "bmplab needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
                      "Remove the build folder, then set CXX or use environment.yml: see docs/install.md.")
endif()

option(BMPLAB_CUDA "Build for GPUs when a CUDA toolkit is found" ON)
option(BMPLAB_PROGRAMS "Build the programs and the emulator as well as the library" ${PROJECT_IS_TOP_LEVEL})
option(BMPLAB_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# A project that fetches this one and names no build type still gets fast kernels.
add_compile_options("$<$<CONFIG:>:-O2;-DNDEBUG>")
# nvcc stops at C++20, and so do .cu files, the headers that they include, and the library's headers.
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>"
                    "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${BMPLAB_WERROR}>>:-Werror>")

if(BMPLAB_PROGRAMS)
  find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context program_options)
  find_package(nlohmann_json 3 REQUIRED)
endif()
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Iconv REQUIRED)
find_package(PkgConfig REQUIRED)
include(cmake/Simd.cmake)

add_library(bmplab_headers INTERFACE)
target_link_libraries(bmplab_headers INTERFACE Iconv::Iconv)  # Part of glibc, but a library of its own under conda.
target_include_directories(bmplab_headers INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(bmplab_headers INTERFACE cxx_std_20)

file(GLOB BMPLAB_LABS CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/lab/kernels lab/kernels/*/plan.hpp)
list(TRANSFORM BMPLAB_LABS REPLACE "/plan.hpp" "")

include(cmake/DeviceCode.cmake)

set(folders lab/bmp lab/runtime lab/kernels lab/library)
if(BMPLAB_PROGRAMS)
  enable_testing()
  list(INSERT folders 0 lab/emulator)
  list(APPEND folders lab/drivers lab/grader scripts tests bench)
endif()
# The students' handout and the Gradescope zip hold only a part of the tree.
foreach(folder IN LISTS folders)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
if(BMPLAB_PROGRAMS)
  include(cmake/Install.cmake OPTIONAL)
  if(CMAKE_UNITY_BUILD)
    include(cmake/Unity.cmake)
  endif()
endif()
