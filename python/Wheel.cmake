# What a wheel holds beside the Python files: the module, the command, and the libraries that those two load.

set_target_properties(tonewise_python PROPERTIES INSTALL_RPATH $ORIGIN/lib)
set_target_properties(tonewise_command PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
foreach(target tonewise_python tonewise_command)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH OFF)
  # The older kind of search path also serves the libraries that a library loads.
  target_link_options(${target} PRIVATE -Wl,--disable-new-dtags)
endforeach()
install(TARGETS tonewise_python DESTINATION tonewise COMPONENT python)
install(TARGETS tonewise_command DESTINATION tonewise/bin COMPONENT python)

# Every Linux machine has the C and C++ runtimes, which a process can have only once, and a GPU's driver belongs to its
# machine. A wheel has no links, so each library is stored under the name that it is asked for by.
install(CODE [[
  file(GET_RUNTIME_DEPENDENCIES MODULES $<TARGET_FILE:tonewise_python> EXECUTABLES $<TARGET_FILE:tonewise_command>
       RESOLVED_DEPENDENCIES_VAR libraries
       PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|util|gcc_s|stdc\\+\\+|cuda)\\.so")
  set(folder $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/tonewise/lib)
  file(MAKE_DIRECTORY ${folder})
  foreach(library ${libraries})
    get_filename_component(name ${library} NAME)
    file(COPY_FILE ${library} ${folder}/${name})
  endforeach()
]] COMPONENT python)
