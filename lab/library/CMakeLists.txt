# The two libraries that users link. They are shared, so a user needs no development package of our dependencies.

# bmplab_public_library(NAME ALIAS PART...): all of the static libraries PART, exported as bmplab::ALIAS.
function(bmplab_public_library name alias)
  add_library(${name} SHARED)
  add_library(bmplab::${alias} ALIAS ${name})
  foreach(part IN LISTS ARGN)
    target_sources(${name} PRIVATE $<TARGET_OBJECTS:${part}>)
  endforeach()
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES
    EXPORT_NAME ${alias} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    LINKER_LANGUAGE CXX INSTALL_RPATH $ORIGIN LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  install(TARGETS ${name} EXPORT bmplab DESTINATION lib)
endfunction()

list(TRANSFORM BMPLAB_LABS PREPEND bmplab_ OUTPUT_VARIABLE labs)
bmplab_public_library(bmplab bmplab bmplab_bmp bmplab_runtime ${labs})
target_sources(bmplab PRIVATE apply.cpp)
target_compile_features(bmplab PUBLIC cxx_std_20)
# A CUDA program is linked by nvcc's older GCC, whose libraries lack symbols that the loader finds in GCC 16's.
target_link_options(bmplab INTERFACE $<HOST_LINK:LINKER:--allow-shlib-undefined>)
target_include_directories(bmplab INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR};${CMAKE_CURRENT_SOURCE_DIR}>" $<INSTALL_INTERFACE:include/bmplab>)

if("gpu" IN_LIST BMPLAB_TARGETS)
  list(TRANSFORM labs APPEND _gpu)
  bmplab_public_library(bmplab-cuda cuda ${labs})
  target_link_libraries(bmplab-cuda PUBLIC bmplab)
  # Our copy of the CUDA runtime stays apart from the user's.
  target_link_options(bmplab-cuda PRIVATE LINKER:--exclude-libs,ALL)
endif()

install(FILES bmplab.hpp DESTINATION include/bmplab)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/lab/bmp ${PROJECT_SOURCE_DIR}/lab/runtime ${PROJECT_SOURCE_DIR}/lab/kernels
                  ${PROJECT_SOURCE_DIR}/lab/library
        DESTINATION include/bmplab/lab FILES_MATCHING PATTERN *.hpp PATTERN simd* EXCLUDE PATTERN bmplab.hpp EXCLUDE)
install(EXPORT bmplab NAMESPACE bmplab:: FILE bmplab-config.cmake DESTINATION lib/cmake/bmplab)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(bmplab-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/bmplab-config-version.cmake DESTINATION lib/cmake/bmplab)
