# The component `score` of `make install`: all that serves a saved plan, and needs no PyTorch. The
# runner looks for scripts and libraries in the lib/ beside its bin/.
install(TARGETS runner RUNTIME DESTINATION bin COMPONENT score)
install(PROGRAMS packaging/kiln-attach DESTINATION bin COMPONENT score)
install(TARGETS kilnscore LIBRARY DESTINATION lib COMPONENT score)
install(FILES q/kilnscore.q DESTINATION lib COMPONENT score)
install(DIRECTORY examples docs DESTINATION share/kiln COMPONENT score)
install(FILES README.md LICENSE DESTINATION share/kiln COMPONENT score)

install(TARGETS kilnscore_c EXPORT KilnScoreConfig LIBRARY DESTINATION lib COMPONENT score)
install(FILES src/score_library/kilnscore.h DESTINATION include COMPONENT score)
install(EXPORT KilnScoreConfig NAMESPACE Kiln:: DESTINATION lib/cmake/KilnScore COMPONENT score)
