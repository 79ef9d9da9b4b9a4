find_package(doctest REQUIRED)
find_package(rapidcheck REQUIRED)
include(${doctest_DIR}/doctest.cmake)

portent_sources(support_sources tests/support)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC portent_library doctest::doctest rapidcheck ${portent_dependencies})
portent_compile_settings(test_support)
# Tests take far longer to optimise than to run.
target_compile_options(test_support PUBLIC -O0)

# One program for each folder that holds *_test.cpp files.
file(GLOB_RECURSE test_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(TRANSFORM test_files REPLACE "/[^/]*$" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
if(PORTENT_SANITIZE)
  # A project outside this build cannot link the instrumented library, nor a program load the instrumented stand-in.
  list(REMOVE_ITEM folders install emulate)
endif()
foreach(folder IN LISTS folders)
  string(REPLACE "/" "_" name ${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE test_support)
  portent_compile_settings(test_${name})
  add_dependencies(test_${name} portent)
  # CTest runs each case alone. One that is skipped exits with 77, and one that checks nothing fails.
  doctest_discover_tests(test_${name} TEST_PREFIX "${name}: " WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} PROPERTIES
    ENVIRONMENT PORTENT_BINARY_DIR=${PROJECT_BINARY_DIR} SKIP_RETURN_CODE 77 FAIL_REGULAR_EXPRESSION "assertions: 0 ")
endforeach()

# One test for each Python file. One that lacks a package is skipped.
file(GLOB python_tests CONFIGURE_DEPENDS python/*_test.py)
foreach(file IN LISTS python_tests)
  cmake_path(GET file STEM name)
  if(PORTENT_PYTHON)
    add_test(NAME "python: ${name}" COMMAND ${portent_interpreter} -B ${file} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  else()
    add_test(NAME "python: ${name}" COMMAND sh -c "echo 'PORTENT_PYTHON is off'; exit 77")
  endif()
  set_tests_properties("python: ${name}" PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT "PORTENT_BINARY_DIR=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_BINARY_DIR}/python")
endforeach()

# The reader of programs' device code is part of the stand-in for the CUDA runtime, not of the library.
add_library(fuzzed_fat_binary OBJECT ${PROJECT_SOURCE_DIR}/emulate/gpu/fat_binary.cpp)
target_link_libraries(fuzzed_fat_binary PUBLIC ${portent_dependencies} ${PORTENT_LZ4})
portent_compile_settings(fuzzed_fat_binary)
target_link_libraries(test_fuzz PRIVATE fuzzed_fat_binary)

# The core links without the importers, the views, or any library that reads or writes.
add_executable(core_alone ${CMAKE_CURRENT_SOURCE_DIR}/core_alone.cpp)
target_link_libraries(core_alone PRIVATE $<TARGET_OBJECTS:portent_core> fmt::fmt TBB::tbb hwy::hwy ${PORTENT_UTF8PROC})
portent_compile_settings(core_alone)
add_test(NAME "the core links alone" COMMAND core_alone)

if(PORTENT_SANITIZE)
  add_executable(portent_fuzzer ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/fuzzer.cpp ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/parsers.cpp)
  target_link_libraries(portent_fuzzer PRIVATE portent_library fuzzed_fat_binary ${portent_dependencies})
  target_link_options(portent_fuzzer PRIVATE -fsanitize=fuzzer)
  portent_compile_settings(portent_fuzzer)
endif()
