# A project of its own, as libFuzzer needs clang and every parser built with the sanitizers. See `make fuzz`.
cmake_minimum_required(VERSION 4.4)
project(bmplab_fuzz LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../../..)
find_package(PkgConfig REQUIRED)

add_compile_options(-g -O1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=address,undefined)
add_library(bmplab_headers INTERFACE)
target_include_directories(bmplab_headers INTERFACE ${root})
add_library(OpenMP::OpenMP_CXX INTERFACE IMPORTED)  # No parser uses threads.
add_subdirectory(${root}/lab/bmp bmp)
link_libraries(bmplab_bmp)

file(GLOB filter_parser CONFIGURE_DEPENDS ${root}/lab/kernels/conv/filter_text*.cpp)
add_executable(filter filter.cpp ${filter_parser})
add_executable(picture picture.cpp)
add_executable(seeds seeds.cpp ../samples.cpp)
set_property(TARGET filter picture APPEND PROPERTY LINK_OPTIONS -fsanitize=fuzzer)
