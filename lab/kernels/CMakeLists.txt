# Each folder here is a lab. Its .cpp files are built once, for the host; its .cu files once for each target.
file(GLOB module_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lab/runtime/module*.cu)

foreach(lab IN LISTS BMPLAB_LABS)
  file(GLOB host_sources CONFIGURE_DEPENDS ${lab}/*.cpp)
  add_library(bmplab_${lab} STATIC ${host_sources})
  target_link_libraries(bmplab_${lab} PUBLIC bmplab_runtime PRIVATE PkgConfig::Highway)

  file(GLOB device_sources CONFIGURE_DEPENDS ${lab}/*.cu)
  add_custom_target(${lab}-modules)
  foreach(target IN LISTS BMPLAB_TARGETS)
    bmplab_device_library(bmplab_${lab}_${target} STATIC ${target} ${device_sources})
    target_link_libraries(bmplab_${lab}_${target} PUBLIC bmplab_${lab} bmplab_runtime_${target})
    if(NOT BMPLAB_PROGRAMS)
      continue()
    endif()

    bmplab_device_library(${lab}-${target} MODULE ${target} ${module_sources})
    target_compile_definitions(${lab}-${target} PRIVATE BMPLAB_LAB=${lab})
    target_link_libraries(${lab}-${target} PRIVATE bmplab_${lab}_${target})
    # A module binds to its own copy of every function, so that the three builds of one file never mix.
    target_link_options(${lab}-${target} PRIVATE LINKER:-Bsymbolic LINKER:--exclude-libs,ALL LINKER:-z,defs)
    set_target_properties(${lab}-${target} PROPERTIES
      PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/bmplab)
    add_dependencies(${lab}-modules ${lab}-${target})
  endforeach()
endforeach()
