# `cmake --install` and `cpack`. The scripts in share/rollsweep/jobs find the program, the configs
# and the report's Python package by relative paths, so the tree can be moved as a whole.
include(GNUInstallDirs)

# Libraries from a cluster's modules are found at run time where they were found at build time.
set_target_properties(rollsweep PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS rollsweep)

install(DIRECTORY "${PROJECT_SOURCE_DIR}/jobs" "${PROJECT_SOURCE_DIR}/configs"
                  "${PROJECT_SOURCE_DIR}/analysis"
        DESTINATION "${CMAKE_INSTALL_DATADIR}/rollsweep" USE_SOURCE_PERMISSIONS
        REGEX "/(__pycache__|build|[^/]*\\.egg-info|\\.[^/]*_cache)$" EXCLUDE
        REGEX "/jobs/build\\.sh$" EXCLUDE)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(FILES "${PROJECT_SOURCE_DIR}/README.md" DESTINATION "${CMAKE_INSTALL_DOCDIR}")
if(hdf5_licence)
  install(FILES "${hdf5_licence}" DESTINATION "${CMAKE_INSTALL_DOCDIR}" RENAME HDF5-licence)
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME
    "rollsweep-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "the rollsweep project" CACHE STRING "Maintainer of the package")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "gcc | clang, libc6-dev, \
python3-h5py, python3-xarray, python3-h5netcdf, python3-matplotlib, python3-plotly, \
python3-tqdm, hdf5-tools")
include(CPack)
