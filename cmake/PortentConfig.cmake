# The library is static, so its users link what it links. Its headers need none of these.
include(CMakeFindDependencyMacro)
foreach(portent_dependency fmt hwy simdjson SQLite3 TBB tomlplusplus ZLIB zstd)
  find_dependency(${portent_dependency})
endforeach()

include(${CMAKE_CURRENT_LIST_DIR}/PortentTargets.cmake)
