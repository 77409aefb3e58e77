# cmake -D SOURCE=DIR -D VERSION=1.0.0 -D OUTPUT=version.cc -P version.cmake defines VersionWithCommit().
# The file is rewritten only when the commit changes.

# git archive writes the commit here.
set(commit "$Format:%h$")
if(EXISTS ${SOURCE}/.git)
  execute_process(COMMAND git -C ${SOURCE} describe --always --dirty=-modified --exclude=*
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT commit MATCHES "^[0-9a-f]+")
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
namespace slurmlens {
const char* VersionWithCommit() { return "@VERSION@ (commit @commit@)"; }
}
]])
