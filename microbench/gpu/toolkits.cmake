# Finds nvcc and hipcc and builds one program with each. They are run as plain commands, on one source file, so that
# any pairing of CMake and toolkit works. Each leaves its assembly in a folder of its own, where the tests read it.

set(PORTENT_CUDA_ARCHITECTURES "" CACHE STRING "Such as 80;90. Empty: those of this machine's GPUs, else 75;80;89")
set(PORTENT_HIP_ARCHITECTURES "" CACHE STRING
    "Such as gfx942. Empty: those of this machine's GPUs, else gfx803;gfx908;gfx90a;gfx1030")
find_program(PORTENT_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
find_program(PORTENT_HIPCC hipcc HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES bin)

# Sets OUT to the user's choice, else to what the COMMAND prints that matches PATTERN, else to FALLBACK.
function(microbench_architectures out chosen pattern fallback)
  if(NOT chosen)
    execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE listing RESULT_VARIABLE failed ERROR_QUIET TIMEOUT 30)
    if(NOT failed)
      string(REPLACE "." "" listing "${listing}")
      string(REGEX MATCHALL "${pattern}" chosen "${listing}")
      list(REMOVE_DUPLICATES chosen)
    endif()
  endif()
  if(NOT chosen)
    set(chosen ${fallback})
  endif()
  set(${out} ${chosen} PARENT_SCOPE)
endfunction()

# portent-microbench-TOOLKIT, whose GPU half is compiled by the command that follows.
function(microbench_program toolkit library)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${toolkit})
  file(MAKE_DIRECTORY ${folder})
  file(GLOB headers CONFIGURE_DEPENDS gpu/*.cuh kernels/*.cuh kernels/*.hpp gpu/gpu.hpp gpu/launch.hpp)
  add_custom_command(
    OUTPUT ${folder}/runtime.o
    COMMAND ${ARGN} -std=c++17 -O3 -I${include_root} -I${CMAKE_CURRENT_BINARY_DIR} -c
            ${CMAKE_CURRENT_SOURCE_DIR}/gpu/runtime.cu -o runtime.o
    DEPENDS gpu/runtime.cu ${CMAKE_CURRENT_BINARY_DIR}/all_kernels.cuh ${kernel_files} ${headers}
    WORKING_DIRECTORY ${folder}
    COMMENT "Compiling the kernels for ${toolkit}"
    VERBATIM)
  add_executable(portent-microbench-${toolkit} ${folder}/runtime.o $<TARGET_OBJECTS:microbench_main>)
  target_link_libraries(portent-microbench-${toolkit} PRIVATE microbench_host ${library})
  set(toolkits ${toolkits} ${toolkit} PARENT_SCOPE)
endfunction()

# The runtime library that lies beside a compiler, or in the system's folders.
function(microbench_runtime out compiler name)
  get_filename_component(compiler ${compiler} REALPATH)
  get_filename_component(bin ${compiler} DIRECTORY)
  find_library(${out} ${name} HINTS ${bin}/.. ${bin}/../../cuda PATH_SUFFIXES lib64 lib
               targets/${CMAKE_SYSTEM_PROCESSOR}-linux/lib)
endfunction()

set(toolkits "")

if(PORTENT_NVCC)
  microbench_runtime(PORTENT_CUDA_RUNTIME ${PORTENT_NVCC} cudart_static)
endif()
if(PORTENT_NVCC AND PORTENT_CUDA_RUNTIME)
  microbench_architectures(architectures "${PORTENT_CUDA_ARCHITECTURES}" "[0-9]+" "75;80;89" nvidia-smi
                           --query-gpu=compute_cap --format=csv,noheader)
  message(STATUS "microbench: building for CUDA architectures ${architectures}")
  # With PTX beside the machine code, the driver can compile for a newer GPU.
  list(TRANSFORM architectures REPLACE "^(.+)$" "-gencode=arch=compute_\\1,code=[sm_\\1,compute_\\1]")
  microbench_program(cuda "${PORTENT_CUDA_RUNTIME};rt" ${PORTENT_NVCC} ${architectures} --keep -Xcompiler=-fPIC)
else()
  message(STATUS "microbench: skipping the CUDA program and its tests: nvcc or its runtime library was not found")
endif()

if(PORTENT_HIPCC)
  microbench_runtime(PORTENT_HIP_RUNTIME ${PORTENT_HIPCC} amdhip64)
endif()
if(PORTENT_HIPCC AND PORTENT_HIP_RUNTIME)
  get_filename_component(bin ${PORTENT_HIPCC} DIRECTORY)
  microbench_architectures(architectures "${PORTENT_HIP_ARCHITECTURES}" "gfx[1-9][0-9a-f]+"
                           "gfx803;gfx908;gfx90a;gfx1030" ${bin}/rocm_agent_enumerator)
  message(STATUS "microbench: building for HIP architectures ${architectures}")
  list(TRANSFORM architectures PREPEND --offload-arch=)
  microbench_program(hip ${PORTENT_HIP_RUNTIME} ${CMAKE_COMMAND} -E env HIP_PLATFORM=amd ${PORTENT_HIPCC}
                     ${architectures} -save-temps -fPIC)
else()
  message(STATUS "microbench: skipping the HIP program and its tests: hipcc or its runtime library was not found")
endif()
