# The source root is on no part's include path. A part sees its own headers and those of what it
# links, so an include against the table in docs/architecture.md does not compile.

# bufscope_headers(TARGET PATH...): lets the target, and those that link it, include these folders
# or files by their path from the source root. A folder brings all that is below it.
function(bufscope_headers target)
  get_target_property(type ${target} TYPE)
  set(scope PUBLIC)
  if(type STREQUAL INTERFACE_LIBRARY)
    set(scope INTERFACE)
  endif()
  foreach(path ${ARGN})
    get_filename_component(path ${path} ABSOLUTE)
    if(NOT EXISTS ${path})
      message(FATAL_ERROR "${target} names ${path}, which does not exist")
    endif()
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${path})
    # A root for each path, so that no link goes stale when a target changes.
    string(REPLACE / . root ${name})
    set(root ${PROJECT_BINARY_DIR}/parts/${root})
    if(NOT IS_SYMLINK ${root}/${name})
      cmake_path(GET name PARENT_PATH parent)
      file(MAKE_DIRECTORY ${root}/${parent})
      file(CREATE_LINK ${path} ${root}/${name} SYMBOLIC)
    endif()
    target_include_directories(${target} ${scope} ${root})
  endforeach()
endfunction()

# bufscope_part(NAME STATIC|OBJECT|INTERFACE SOURCE...): a library with this folder's headers.
function(bufscope_part name)
  add_library(${name} ${ARGN})
  bufscope_headers(${name} .)
endfunction()

# bufscope_sources_by_folder(TARGET SOURCE...): each folder is compiled as one group.
function(bufscope_sources_by_folder target)
  foreach(source ${ARGN})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  target_sources(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
endfunction()
