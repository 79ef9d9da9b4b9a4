# The package is put together in the build folder's python/portent. Its module holds the same library as the program.
find_package(Python 3.9 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 CONFIG REQUIRED)
set(portent_interpreter ${Python_EXECUTABLE} PARENT_SCOPE)
set(package ${CMAKE_CURRENT_BINARY_DIR}/portent)

portent_sources(module_sources python/native)
Python_add_library(portent_python MODULE WITH_SOABI ${module_sources})
target_link_libraries(portent_python PRIVATE portent_library pybind11::headers)
portent_compile_settings(portent_python)
set_target_properties(portent_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package}
                                                CXX_VISIBILITY_PRESET hidden)
# It only passes arguments on, and takes far longer to optimise than that saves.
target_compile_options(portent_python PRIVATE -O0)
# Only the entry point may show, since other modules, PyTorch's for one, hold their own copies of what we use.
file(CONFIGURE OUTPUT exported.map CONTENT "{ global: PyInit__native; local: *; };")
target_link_options(portent_python PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exported.map)

file(GLOB files CONFIGURE_DEPENDS portent/*.py portent/*.pyi portent/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

# pip puts a wheel's scripts in bin/ of an environment, and its data in the root, so the program finds its stand-in.
if(SKBUILD)
  install(TARGETS portent_python LIBRARY DESTINATION portent COMPONENT wheel)
  install(TARGETS portent RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
  install(TARGETS ${stand_in_targets} LIBRARY DESTINATION ${SKBUILD_DATA_DIR}/${stand_in_folder} COMPONENT wheel)
endif()
