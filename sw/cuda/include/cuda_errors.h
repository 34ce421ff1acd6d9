#pragma once

/* Name, value and text. Those with no text are never returned, but programs name them. */
#define HEDDLE_CUDA_ERRORS(X)                                                           \
  X(cudaSuccess, 0, "no error")                                                         \
  X(cudaErrorInvalidValue, 1, "invalid argument")                                       \
  X(cudaErrorMemoryAllocation, 2, "out of memory")                                      \
  X(cudaErrorInitializationError, 3, "initialization error")                            \
  X(cudaErrorCudartUnloading, 4, "")                                                    \
  X(cudaErrorProfilerDisabled, 5, "")                                                   \
  X(cudaErrorProfilerNotInitialized, 6, "")                                             \
  X(cudaErrorProfilerAlreadyStarted, 7, "")                                             \
  X(cudaErrorProfilerAlreadyStopped, 8, "")                                             \
  X(cudaErrorInvalidConfiguration, 9, "invalid configuration argument")                 \
  X(cudaErrorInvalidPitchValue, 12, "invalid pitch argument")                           \
  X(cudaErrorInvalidSymbol, 13, "invalid device symbol")                                \
  X(cudaErrorInvalidHostPointer, 16, "")                                                \
  X(cudaErrorInvalidDevicePointer, 17, "")                                              \
  X(cudaErrorInvalidTexture, 18, "")                                                    \
  X(cudaErrorInvalidTextureBinding, 19, "")                                             \
  X(cudaErrorInvalidChannelDescriptor, 20, "")                                          \
  X(cudaErrorInvalidMemcpyDirection, 21, "invalid copy direction")                      \
  X(cudaErrorAddressOfConstant, 22, "")                                                 \
  X(cudaErrorTextureFetchFailed, 23, "")                                                \
  X(cudaErrorTextureNotBound, 24, "")                                                   \
  X(cudaErrorSynchronizationError, 25, "")                                              \
  X(cudaErrorInvalidFilterSetting, 26, "")                                              \
  X(cudaErrorInvalidNormSetting, 27, "")                                                \
  X(cudaErrorMixedDeviceExecution, 28, "")                                              \
  X(cudaErrorNotYetImplemented, 31, "")                                                 \
  X(cudaErrorMemoryValueTooLarge, 32, "")                                               \
  X(cudaErrorInsufficientDriver, 35, "")                                                \
  X(cudaErrorInvalidSurface, 37, "")                                                    \
  X(cudaErrorDuplicateVariableName, 43, "")                                             \
  X(cudaErrorDuplicateTextureName, 44, "")                                              \
  X(cudaErrorDuplicateSurfaceName, 45, "")                                              \
  X(cudaErrorDevicesUnavailable, 46, "")                                                \
  X(cudaErrorIncompatibleDriverContext, 49, "")                                         \
  X(cudaErrorMissingConfiguration, 52, "")                                              \
  X(cudaErrorPriorLaunchFailure, 53, "")                                                \
  X(cudaErrorLaunchMaxDepthExceeded, 65, "launches by kernels are nested too deep")     \
  X(cudaErrorLaunchFileScopedTex, 66, "")                                               \
  X(cudaErrorLaunchFileScopedSurf, 67, "")                                              \
  X(cudaErrorSyncDepthExceeded, 68, "")                                                 \
  X(cudaErrorLaunchPendingCountExceeded, 69, "too many launches by kernels are queued") \
  X(cudaErrorInvalidDeviceFunction, 98, "invalid device function")                      \
  X(cudaErrorNoDevice, 100, "no CUDA-capable device is detected")                       \
  X(cudaErrorInvalidDevice, 101, "invalid device ordinal")                              \
  X(cudaErrorStartupFailure, 127, "")                                                   \
  X(cudaErrorInvalidKernelImage, 200, "the device code is invalid")                     \
  X(cudaErrorDeviceUninitialized, 201, "")                                              \
  X(cudaErrorMapBufferObjectFailed, 205, "")                                            \
  X(cudaErrorUnmapBufferObjectFailed, 206, "")                                          \
  X(cudaErrorNoKernelImageForDevice, 209, "")                                           \
  X(cudaErrorECCUncorrectable, 214, "")                                                 \
  X(cudaErrorUnsupportedLimit, 215, "the device has no such limit")                     \
  X(cudaErrorDeviceAlreadyInUse, 216, "")                                               \
  X(cudaErrorPeerAccessUnsupported, 217, "")                                            \
  X(cudaErrorInvalidPtx, 218, "")                                                       \
  X(cudaErrorInvalidGraphicsContext, 219, "")                                           \
  X(cudaErrorNvlinkUncorrectable, 220, "")                                              \
  X(cudaErrorJitCompilerNotFound, 221, "")                                              \
  X(cudaErrorSharedObjectSymbolNotFound, 302, "")                                       \
  X(cudaErrorSharedObjectInitFailed, 303, "")                                           \
  X(cudaErrorOperatingSystem, 304, "")                                                  \
  X(cudaErrorInvalidResourceHandle, 400, "invalid resource handle")                     \
  X(cudaErrorNotReady, 600, "device not ready")                                         \
  X(cudaErrorIllegalAddress, 700, "an illegal memory access was encountered")           \
  X(cudaErrorLaunchOutOfResources, 701, "too many resources requested for launch")      \
  X(cudaErrorLaunchTimeout, 702, "a kernel hung and was ended")                         \
  X(cudaErrorPeerAccessAlreadyEnabled, 704, "peer access is already enabled")           \
  X(cudaErrorPeerAccessNotEnabled, 705, "peer access has not been enabled")             \
  X(cudaErrorSetOnActiveProcess, 708, "")                                               \
  X(cudaErrorAssert, 710, "a kernel failed an assertion or trapped")                    \
  X(cudaErrorTooManyPeers, 711, "")                                                     \
  X(cudaErrorHostMemoryAlreadyRegistered, 712, "the memory is already registered")      \
  X(cudaErrorHostMemoryNotRegistered, 713, "the memory is not registered")              \
  X(cudaErrorHardwareStackError, 714, "a thread's stack overflowed")                    \
  X(cudaErrorIllegalInstruction, 715, "an illegal instruction was encountered")         \
  X(cudaErrorMisalignedAddress, 716, "misaligned address")                              \
  X(cudaErrorInvalidAddressSpace, 717, "an atomic on memory that takes none")           \
  X(cudaErrorInvalidPc, 718, "invalid program counter")                                 \
  X(cudaErrorLaunchFailure, 719, "unspecified launch failure")                          \
  X(cudaErrorCooperativeLaunchTooLarge, 720, "")                                        \
  X(cudaErrorNotPermitted, 800, "")                                                     \
  X(cudaErrorNotSupported, 801, "operation not supported")                              \
  X(cudaErrorUnknown, 999, "unknown error")                                             \
  X(cudaErrorApiFailureBase, 10000, "")

#define HEDDLE_CUDA_ENUMERATOR(name, value, text) name = (value),
typedef enum cudaError { HEDDLE_CUDA_ERRORS(HEDDLE_CUDA_ENUMERATOR) } cudaError_t;
#undef HEDDLE_CUDA_ENUMERATOR
