find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS filesystem)
find_package(Eigen3 REQUIRED NO_MODULE)
# The library is static, so an install tells its users to find these too.
set(portent_linked_packages fmt hwy Iconv simdjson SQLite3 TBB tomlplusplus ZLIB zstd)
foreach(package IN LISTS portent_linked_packages)
  find_package(${package} REQUIRED)
endforeach()
find_library(PORTENT_PUGIXML pugixml REQUIRED)
find_library(PORTENT_ZIP zip REQUIRED)
find_library(PORTENT_LZ4 lz4 REQUIRED)
find_library(PORTENT_UCHARDET uchardet REQUIRED)
find_library(PORTENT_UTF8PROC utf8proc REQUIRED)
find_path(PORTENT_RAPIDJSON_HEADERS rapidjson/writer.h REQUIRED)

include(FetchContent)
add_library(portent_headers INTERFACE)
target_include_directories(portent_headers SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/headers ${PORTENT_RAPIDJSON_HEADERS})

# Makes <NAME/HEADER> available: the system's copy, or else FOLDER of the repository at a pinned commit. Only that one
# folder is linked in, so that another toolchain than the system's sees none of the system's other headers.
function(portent_header_library name header repository commit folder)
  find_path(PORTENT_${name}_HEADERS ${name}/${header})
  set(found ${PORTENT_${name}_HEADERS}/${name})
  if(NOT PORTENT_${name}_HEADERS)
    FetchContent_Declare(${name} GIT_REPOSITORY https://github.com/${repository} GIT_TAG ${commit} SOURCE_SUBDIR none)
    FetchContent_MakeAvailable(${name})
    set(found ${${name}_SOURCE_DIR}/${folder})
  endif()
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/headers)
  file(CREATE_LINK ${found} ${PROJECT_BINARY_DIR}/headers/${name} SYMBOLIC)
endfunction()
portent_header_library(libfccp csv.h ben-strasser/fast-cpp-csv-parser 9bf299cefb60d0e4ba7dc79d51491595ab1b3213 .)
portent_header_library(protozero pbf_reader.hpp mapbox/protozero f379578a3f7c8162aac0ac31c2696de09a5b5f93
                       include/protozero)

set(portent_dependencies
    $<BUILD_INTERFACE:portent_headers> $<BUILD_INTERFACE:Eigen3::Eigen> Boost::filesystem fmt::fmt hwy::hwy Iconv::Iconv
    simdjson::simdjson SQLite::SQLite3 TBB::tbb tomlplusplus::tomlplusplus ZLIB::ZLIB zstd::libzstd_shared
    ${PORTENT_PUGIXML} ${PORTENT_ZIP} ${PORTENT_UCHARDET} ${PORTENT_UTF8PROC})
