# As users compile it for a processor of their own: every C file here.
file(GLOB sources CONFIGURE_DEPENDS *.c)
heddle_library(driver SOURCES ${sources})
