# matio and serial HDF5, by their files: distributions agree on neither CMake packages nor pkg-config files for them.

add_library(tonewise_array_libraries INTERFACE IMPORTED)
foreach(name matio hdf5)
  find_path(${name}_INCLUDE_DIR ${name}.h PATH_SUFFIXES hdf5/serial REQUIRED)
  find_library(${name}_LIBRARY NAMES ${name}_serial ${name} NAMES_PER_DIR REQUIRED)
  target_include_directories(tonewise_array_libraries INTERFACE ${${name}_INCLUDE_DIR})
  target_link_libraries(tonewise_array_libraries INTERFACE ${${name}_LIBRARY})
endforeach()
