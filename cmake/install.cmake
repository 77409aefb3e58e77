install(TARGETS slurmlensd slurmlens)
install(FILES cli/slurmlens.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES daemon/slurmlensd.8 DESTINATION ${CMAKE_INSTALL_MANDIR}/man8)
install(FILES cli/slurmlens.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME slurmlens)

# The unit names the installed daemon, and `cmake --install --prefix` can move that.
install(CODE "
  file(READ \"${PROJECT_SOURCE_DIR}/systemd/slurmlensd.service\" unit)
  string(REPLACE /usr/bin/slurmlensd \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}/slurmlensd\"
         unit \"\${unit}\")
  file(WRITE \"${PROJECT_BINARY_DIR}/slurmlensd.service\" \"\${unit}\")")
install(FILES ${PROJECT_BINARY_DIR}/slurmlensd.service DESTINATION lib/systemd/system)
install(FILES systemd/slurmlens.sysusers DESTINATION lib/sysusers.d RENAME slurmlens.conf)

set(data ${CMAKE_INSTALL_DATADIR}/slurmlens)
install(DIRECTORY proto/slurmlens DESTINATION ${data}/proto)
install(DIRECTORY deploy/ DESTINATION ${data} PATTERN debian EXCLUDE PATTERN rpm EXCLUDE PATTERN source EXCLUDE)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
