find_package(Boost 1.74 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(simdjson REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
find_package(zstd REQUIRED)

# Boost and Eigen are headers only, which users of the installed library do not need.
set(portent_dependencies
    $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:Eigen3::Eigen>
    fmt::fmt hwy::hwy simdjson::simdjson SQLite::SQLite3 TBB::tbb
    tomlplusplus::tomlplusplus ZLIB::ZLIB zstd::libzstd_shared)
