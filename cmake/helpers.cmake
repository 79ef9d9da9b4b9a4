# Every .cpp file below the given folders.
function(portent_sources out)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

# A unity build compiles the sources of one folder together, so file-local names must be unique within a folder.
function(portent_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  # g++ takes an included source for a header, in which types of an unnamed namespace would be a fault.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

# What all of our targets are compiled with.
function(portent_compile_settings target)
  if(CMAKE_UNITY_BUILD)
    portent_group_by_folder(${target})
  endif()
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  # Leaving a member of an aggregate to its default is how optional fields are written here.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                                           -Wno-missing-field-initializers $<$<BOOL:${PORTENT_WERROR}>:-Werror>)
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
  # g++ 12 misjudges std::string concatenation and std::optional when it optimises (GCC bugs 105329 and 80635).
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>)
endfunction()

# Compiles the text files of the given folders into the target; base/io/embedded.hpp reads them.
function(portent_embed target)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  list(TRANSFORM ARGN APPEND /*)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
  set(output ${PROJECT_BINARY_DIR}/generated/embedded_files.cpp)
  file(CONFIGURE OUTPUT ${output}.list CONTENT "${files}")
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${output} -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${files} ${output}.list ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    COMMENT "Embedding data files")
  target_sources(${target} PRIVATE ${output})
endfunction()

# Turns each `name = value` of a constants file into C++, so that the core has them without reading anything.
function(portent_fitted_constants target file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  string(REGEX REPLACE "#[^\n]*" "" text "${text}")
  string(REGEX REPLACE "([a-z0-9_]+ = [^\n]+)" "c.\\1;" text "${text}")
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/fitted_constants.cpp CONTENT "#include \"sim/constants.hpp\"
namespace portent { const Constants& builtin_constants() {
static const Constants fitted = [] { Constants c;${text}return c; }(); return fitted; } }\n")
  target_sources(${target} PRIVATE ${PROJECT_BINARY_DIR}/generated/fitted_constants.cpp)
endfunction()

# Each NAME.cpp that matches PATTERN, at any depth, defines `TYPE NAME()`, with the optional last argument after NAME.
# This writes `registered_LIST()`, which calls them in the order of their names, so that adding one touches one file.
function(portent_registry target pattern header space type list)
  file(GLOB_RECURSE calls CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${pattern})
  list(TRANSFORM calls REPLACE "^.*/(.*)[.]cpp$" "\\1${ARGN}()")
  list(SORT calls)
  list(JOIN calls ", " calls)
  set(output ${PROJECT_BINARY_DIR}/generated/registered_${list}.cpp)
  file(CONFIGURE OUTPUT ${output} CONTENT "#include \"${header}\"\nnamespace ${space} {\n${type} ${calls};
std::vector<${type}> registered_${list}() { return {${calls}}; }\n}\n")
  target_sources(${target} PRIVATE ${output})
endfunction()

# Gives the library builtin_descriptors(), written by a program that is linked from the library's other objects.
function(portent_stored_descriptors library)
  add_executable(store_descriptors ${PROJECT_SOURCE_DIR}/cmake/store_descriptors.cpp)
  target_link_libraries(store_descriptors PRIVATE ${ARGN} ${portent_dependencies})
  set(output ${PROJECT_BINARY_DIR}/generated/stored_descriptors.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND store_descriptors ${output}.new
    COMMAND ${CMAKE_COMMAND} -E copy_if_different ${output}.new ${output}
    DEPENDS store_descriptors
    COMMENT "Parsing the built-in descriptors")
  add_library(portent_descriptors OBJECT ${output})
  set_target_properties(portent_descriptors PROPERTIES UNITY_BUILD OFF)
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:portent_descriptors>)
  portent_compile_settings(store_descriptors)
  target_include_directories(portent_descriptors PRIVATE ${PROJECT_SOURCE_DIR})
endfunction()
