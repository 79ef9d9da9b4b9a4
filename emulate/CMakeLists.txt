# The stand-in for the CUDA runtime. It lies in the same place, seen from the program, in the build folder as in an
# install, but for the step out of bin/.
set(stand_in_folder lib/portent/stand-in)

portent_sources(stand_in_sources emulate/gpu emulate/cuda)
add_library(portent_stand_in SHARED ${stand_in_sources})
target_link_libraries(portent_stand_in PRIVATE portent_library ${portent_dependencies} ${PORTENT_LZ4})
portent_compile_settings(portent_stand_in)
set_target_properties(portent_stand_in PROPERTIES CXX_VISIBILITY_PRESET hidden)
# Only CUDA's names may show, since the program may use the libraries that we do.
file(CONFIGURE OUTPUT exported.map CONTENT "{ global: cu*; __cuda*; local: *; };")
target_link_options(portent_stand_in PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exported.map,--as-needed)
set(stand_in_targets portent_stand_in)

# The loader wants a library of each name that a program was linked with, and in it a version of that name.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/nothing.cpp CONTENT "")
foreach(name libcudart.so.12 libcudart.so.13 libcublas.so.12 libcublas.so.13 libcuda.so.1)
  string(MAKE_C_IDENTIFIER portent_${name} target)
  add_library(${target} SHARED ${PROJECT_BINARY_DIR}/generated/nothing.cpp)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} PREFIX "" SUFFIX "" UNITY_BUILD OFF)
  file(CONFIGURE OUTPUT ${name}.map CONTENT "${name} {};")
  target_link_libraries(${target} PRIVATE portent_stand_in)
  target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/${name}.map,--no-as-needed)
  list(APPEND stand_in_targets ${target})
endforeach()

set_target_properties(${stand_in_targets} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${stand_in_folder}
                                                     INSTALL_RPATH "$ORIGIN;$ORIGIN/..")
target_link_options(portent_stand_in PRIVATE LINKER:--disable-new-dtags)
add_dependencies(portent ${stand_in_targets})
set(stand_in_targets ${stand_in_targets} PARENT_SCOPE)
set(stand_in_folder ${stand_in_folder} PARENT_SCOPE)
