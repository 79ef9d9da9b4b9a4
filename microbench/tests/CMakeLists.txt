find_package(doctest REQUIRED)

# The kernels as CPU code. They convert between int and unsigned freely, as GPU code does, so they count as a system's
# headers; and a fused multiply-add must be one only where the source says so.
add_library(microbench_paper_gpu STATIC cpu_kernels.cpp cuda_on_cpu.cpp paper_gpu.cpp)
target_link_libraries(microbench_paper_gpu PUBLIC microbench_host)
target_include_directories(microbench_paper_gpu SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/..)
target_compile_options(microbench_paper_gpu PRIVATE -ffp-contract=off -fno-strict-aliasing -Wno-unknown-pragmas)
microbench_settings(microbench_paper_gpu)
add_executable(microbench_on_paper $<TARGET_OBJECTS:microbench_main>)
target_link_libraries(microbench_on_paper PRIVATE microbench_paper_gpu microbench_no_library)

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(test_microbench main.cpp ${test_sources})
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(test_microbench PRIVATE microbench_paper_gpu doctest::doctest)
microbench_settings(test_microbench)
target_compile_options(test_microbench PRIVATE -O0)
add_test(NAME microbench_host COMMAND test_microbench --test-suite-exclude=assembly,sensor)

# One library stands in for NVML, ROCm SMI and AMD SMI, under their names.
set(libraries ${CMAKE_CURRENT_BINARY_DIR}/libraries)
add_library(microbench_monitor MODULE monitor_stand_in.cpp)
set_target_properties(microbench_monitor PROPERTIES OUTPUT_NAME rocm_smi64 LIBRARY_OUTPUT_DIRECTORY ${libraries})
microbench_settings(microbench_monitor)
file(MAKE_DIRECTORY ${libraries})
file(CREATE_LINK librocm_smi64.so ${libraries}/libnvidia-ml.so.1 SYMBOLIC)
file(CREATE_LINK librocm_smi64.so ${libraries}/libamd_smi.so SYMBOLIC)
add_test(NAME microbench_sensor COMMAND ${CMAKE_COMMAND} -E env LD_LIBRARY_PATH=${libraries}
                                        $<TARGET_FILE:test_microbench> --test-suite=sensor)

set(portent "")
if(TARGET portent)
  set(portent $<TARGET_FILE:portent>)
endif()
add_test(NAME microbench_collection COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/collection_test.sh
                                            $<TARGET_FILE:microbench_on_paper> ${portent})

foreach(toolkit cuda hip)
  if(toolkit IN_LIST toolkits)
    add_test(NAME microbench_${toolkit}_assembly COMMAND test_microbench --test-suite=assembly
             WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/../${toolkit})
    add_test(NAME microbench_${toolkit}_without_gpu COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/no_gpu_test.sh
                                                            $<TARGET_FILE:portent-microbench-${toolkit}>)
  else()
    add_test(NAME microbench_${toolkit} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: no ${toolkit} toolkit was found")
    set_tests_properties(microbench_${toolkit} PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped")
  endif()
endforeach()
