include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Portent)
install(TARGETS portent_library EXPORT PortentTargets ARCHIVE COMPONENT library
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/portent TYPE INCLUDE COMPONENT library)
install(EXPORT PortentTargets NAMESPACE Portent:: DESTINATION ${package_dir} COMPONENT library)
write_basic_package_version_file(PortentConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
configure_file(cmake/PortentConfig.cmake PortentConfig.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/PortentConfig.cmake ${PROJECT_BINARY_DIR}/PortentConfigVersion.cmake
        DESTINATION ${package_dir} COMPONENT library)

# Installs what `portent ARGN` prints as the file PATH below the data folder.
function(portent_install_output path)
  set(output ${PROJECT_BINARY_DIR}/share/${path})
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/${folder})
  add_custom_command(OUTPUT ${output} COMMAND portent ${ARGN} > ${output} DEPENDS portent VERBATIM)
  target_sources(portent_manuals PRIVATE ${output})
  install(FILES ${output} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder} COMPONENT program)
endfunction()

install(TARGETS portent RUNTIME_DEPENDENCY_SET linked RUNTIME COMPONENT program)
install(TARGETS ${stand_in_targets} RUNTIME_DEPENDENCY_SET linked LIBRARY DESTINATION ${stand_in_folder}
        COMPONENT program)
# For the tarball: all that the program links but the C library. An RPATH, unlike a RUNPATH, serves their needs too.
install(RUNTIME_DEPENDENCY_SET linked DESTINATION lib/portent COMPONENT libraries EXCLUDE_FROM_ALL
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)[.]so")
set_target_properties(portent PROPERTIES INSTALL_RPATH $ORIGIN/../lib/portent)
target_link_options(portent PRIVATE LINKER:--disable-new-dtags)
add_custom_target(portent_manuals ALL)
portent_install_output(man/man1/portent.1 manual)
portent_install_output(bash-completion/completions/portent completion bash)
portent_install_output(zsh/vendor-completions/_portent completion zsh)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/portent RENAME copyright COMPONENT program)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/portent COMPONENT program OPTIONAL)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/portent COMPONENT program)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Portent contributors")
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL program library)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME portent)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "The portent command, with its GPU catalog and examples built in.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libportent-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The static library, its headers and its CMake package.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS
    "libboost-filesystem-dev, libfmt-dev, libhwy-dev, libsimdjson-dev, libsqlite3-dev, libtbb-dev, \
libpugixml-dev, libtomlplusplus-dev, libuchardet-dev, libutf8proc-dev, libzip-dev, libzstd-dev, zlib1g-dev")
include(CPack)
