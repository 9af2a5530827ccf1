# An installation finds its own libraries wherever it is put.
set(CMAKE_INSTALL_RPATH $ORIGIN)
if(SKBUILD)
  # The older kind of path also serves the libraries that those load.
  add_link_options(LINKER:--disable-new-dtags)
endif()

function(gannet_install target)
  if(SKBUILD)
    list(APPEND ARGN RUNTIME_DEPENDENCY_SET bundled)
  endif()
  install(TARGETS ${target} ${ARGN} LIBRARY COMPONENT runtime RUNTIME COMPONENT runtime)
endfunction()
