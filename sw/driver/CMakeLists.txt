# As users compile it for a processor of their own: every C file here.
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.c)
heddle_library(driver SOURCES ${sources})
