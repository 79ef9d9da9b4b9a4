// The calls that do nothing here. They ignore their arguments, so they need not declare them.

#include <boost/preprocessor/seq/for_each.hpp>

#include "emulate/cuda/entry.hpp"

#define PORTENT_APPLY(r, macro, name) macro(name)
#define PORTENT_EACH(macro, names) BOOST_PP_SEQ_FOR_EACH(PORTENT_APPLY, macro, names)
#define PORTENT_HINT(name) \
  PORTENT_CALL(name) { return Status::success; }
#define PORTENT_MISSING(name) \
  PORTENT_CALL(name) { return unsupported(#name); }
#define PORTENT_MISSING_BLAS(name) \
  PORTENT_EXPORT int cublas##name() { return unsupported_in_blas("cublas" #name); }
#define PORTENT_MISSING_BLAS_TYPES(name) \
  PORTENT_MISSING_BLAS(S##name)          \
  PORTENT_MISSING_BLAS(D##name) PORTENT_MISSING_BLAS(C##name) PORTENT_MISSING_BLAS(Z##name)

namespace portent::emulation {
namespace {

int unsupported_in_blas(const char* name) {
  const Status pending = last_error();
  unsupported(name);
  last_error() = pending;
  return blas_status(Status::not_supported);
}

}  // namespace

// clang-format off

// Hints and settings, which change no result.
PORTENT_EACH(PORTENT_HINT, (cudaSetDeviceFlags) (cudaDeviceSetCacheConfig) (cudaDeviceSetSharedMemConfig) (cudaFuncSetAttribute)
  (cudaFuncSetCacheConfig) (cudaFuncSetSharedMemConfig) (cudaKernelSetAttributeForDevice) (cudaMemAdvise)
  (cudaMemAdvise_v2) (cudaMemPrefetchAsync) (cudaMemPrefetchAsync_v2) (cudaMemPoolSetAttribute)
  (cudaMemPoolTrimTo) (cudaStreamAttachMemAsync) (cudaStreamSetAttribute) (cudaCtxResetPersistingL2Cache)
  (cudaGraphUpload) (cudaThreadExchangeStreamCaptureMode) (cudaProfilerStart) (cudaProfilerStop)
  (__cudaRegisterHostVar) (__cudaRegisterUnifiedTable) (cublasSetWorkspace_v2) (cublasSetAtomicsMode)
  (cuInit) (cudaSetDoubleForDevice) (cudaSetDoubleForHost) (cudaThreadExit) (cudaThreadSetCacheConfig))

// Not emulated.
PORTENT_EACH(PORTENT_MISSING, (cudaArrayGetMemoryRequirements) (cudaArrayGetPlane) (cudaArrayGetSparseProperties)
  (cudaDestroyExternalMemory) (cudaDestroyExternalSemaphore) (cudaDeviceDisablePeerAccess)
  (cudaDeviceEnablePeerAccess) (cudaDeviceFlushGPUDirectRDMAWrites) (cudaDeviceGetByPCIBusId)
  (cudaDeviceGetCacheConfig) (cudaDeviceGetGraphMemAttribute) (cudaDeviceGetHostAtomicCapabilities)
  (cudaDeviceGetP2PAtomicCapabilities) (cudaDeviceGetP2PAttribute) (cudaDeviceGetPCIBusId)
  (cudaDeviceGetSharedMemConfig) (cudaDeviceGetTexture1DLinearMaxWidth) (cudaDeviceGraphMemTrim)
  (cudaDeviceRegisterAsyncNotification) (cudaDeviceSetGraphMemAttribute) (cudaDeviceSetMemPool)
  (cudaDeviceUnregisterAsyncNotification) (cudaExternalMemoryGetMappedBuffer)
  (cudaExternalMemoryGetMappedMipmappedArray) (cudaFreeMipmappedArray) (cudaFuncGetParamInfo)
  (cudaGLGetDevices) (cudaGLMapBufferObject) (cudaGLMapBufferObjectAsync) (cudaGLRegisterBufferObject)
  (cudaGLSetBufferObjectMapFlags) (cudaGLSetGLDevice) (cudaGLUnmapBufferObject)
  (cudaGLUnmapBufferObjectAsync) (cudaGLUnregisterBufferObject) (cudaGetExportTable)
  (cudaGetFuncBySymbol) (cudaGetMipmappedArrayLevel) (cudaGetSurfaceObjectResourceDesc)
  (cudaGetTextureObjectResourceDesc) (cudaGetTextureObjectResourceViewDesc)
  (cudaGetTextureObjectTextureDesc) (cudaGraphAddChildGraphNode) (cudaGraphAddDependencies)
  (cudaGraphAddEmptyNode) (cudaGraphAddEventRecordNode) (cudaGraphAddEventWaitNode)
  (cudaGraphAddExternalSemaphoresSignalNode) (cudaGraphAddExternalSemaphoresWaitNode)
  (cudaGraphAddHostNode) (cudaGraphAddKernelNode) (cudaGraphAddMemAllocNode) (cudaGraphAddMemFreeNode)
  (cudaGraphAddMemcpyNode) (cudaGraphAddMemcpyNode1D) (cudaGraphAddMemcpyNodeFromSymbol)
  (cudaGraphAddMemcpyNodeToSymbol) (cudaGraphAddMemsetNode) (cudaGraphAddNode)
  (cudaGraphChildGraphNodeGetGraph) (cudaGraphConditionalHandleCreate) (cudaGraphCreate)
  (cudaGraphDebugDotPrint) (cudaGraphDestroyNode) (cudaGraphEventRecordNodeGetEvent)
  (cudaGraphEventRecordNodeSetEvent) (cudaGraphEventWaitNodeGetEvent) (cudaGraphEventWaitNodeSetEvent)
  (cudaGraphExecChildGraphNodeSetParams) (cudaGraphExecEventRecordNodeSetEvent)
  (cudaGraphExecEventWaitNodeSetEvent) (cudaGraphExecExternalSemaphoresSignalNodeSetParams)
  (cudaGraphExecExternalSemaphoresWaitNodeSetParams) (cudaGraphExecGetFlags)
  (cudaGraphExecHostNodeSetParams) (cudaGraphExecKernelNodeSetParams) (cudaGraphExecMemcpyNodeSetParams)
  (cudaGraphExecMemcpyNodeSetParams1D) (cudaGraphExecMemcpyNodeSetParamsFromSymbol)
  (cudaGraphExecMemcpyNodeSetParamsToSymbol) (cudaGraphExecMemsetNodeSetParams)
  (cudaGraphExecNodeSetParams) (cudaGraphExternalSemaphoresSignalNodeGetParams)
  (cudaGraphExternalSemaphoresSignalNodeSetParams) (cudaGraphExternalSemaphoresWaitNodeGetParams)
  (cudaGraphExternalSemaphoresWaitNodeSetParams) (cudaGraphGetEdges) (cudaGraphGetNodes)
  (cudaGraphGetRootNodes) (cudaGraphHostNodeGetParams) (cudaGraphHostNodeSetParams)
  (cudaGraphInstantiateWithParams) (cudaGraphKernelNodeCopyAttributes) (cudaGraphKernelNodeGetAttribute)
  (cudaGraphKernelNodeGetParams) (cudaGraphKernelNodeSetAttribute) (cudaGraphKernelNodeSetParams)
  (cudaGraphMemAllocNodeGetParams) (cudaGraphMemFreeNodeGetParams) (cudaGraphMemcpyNodeGetParams)
  (cudaGraphMemcpyNodeSetParams) (cudaGraphMemcpyNodeSetParams1D)
  (cudaGraphMemcpyNodeSetParamsFromSymbol) (cudaGraphMemcpyNodeSetParamsToSymbol)
  (cudaGraphMemsetNodeGetParams) (cudaGraphMemsetNodeSetParams) (cudaGraphNodeFindInClone)
  (cudaGraphNodeGetDependencies) (cudaGraphNodeGetDependentNodes) (cudaGraphNodeGetEnabled)
  (cudaGraphNodeGetType) (cudaGraphNodeSetEnabled) (cudaGraphNodeSetParams) (cudaGraphReleaseUserObject)
  (cudaGraphRemoveDependencies) (cudaGraphRetainUserObject) (cudaGraphicsGLRegisterBuffer)
  (cudaGraphicsGLRegisterImage) (cudaGraphicsMapResources) (cudaGraphicsResourceGetMappedMipmappedArray))
PORTENT_EACH(PORTENT_MISSING, (cudaGraphicsResourceGetMappedPointer) (cudaGraphicsResourceSetMapFlags)
  (cudaGraphicsSubResourceGetMappedArray) (cudaGraphicsUnmapResources) (cudaGraphicsUnregisterResource)
  (cudaHostGetFlags) (cudaImportExternalMemory) (cudaImportExternalSemaphore) (cudaIpcCloseMemHandle)
  (cudaIpcGetEventHandle) (cudaIpcGetMemHandle) (cudaIpcOpenEventHandle) (cudaIpcOpenMemHandle)
  (cudaLibraryEnumerateKernels) (cudaLibraryGetGlobal) (cudaLibraryGetKernel) (cudaLibraryGetKernelCount)
  (cudaLibraryGetManaged) (cudaLibraryGetUnifiedFunction) (cudaLibraryLoadData) (cudaLibraryLoadFromFile)
  (cudaLibraryUnload) (cudaLogsCurrent) (cudaLogsDumpToFile) (cudaLogsDumpToMemory)
  (cudaLogsRegisterCallback) (cudaLogsUnregisterCallback) (cudaMallocMipmappedArray)
  (cudaMemDiscardAndPrefetchBatchAsync) (cudaMemDiscardBatchAsync) (cudaMemGetDefaultMemPool)
  (cudaMemGetMemPool) (cudaMemPoolCreate) (cudaMemPoolDestroy) (cudaMemPoolExportPointer)
  (cudaMemPoolExportToShareableHandle) (cudaMemPoolGetAccess) (cudaMemPoolGetAttribute)
  (cudaMemPoolImportFromShareableHandle) (cudaMemPoolImportPointer) (cudaMemPoolSetAccess)
  (cudaMemPrefetchBatchAsync) (cudaMemRangeGetAttribute) (cudaMemRangeGetAttributes) (cudaMemSetMemPool)
  (cudaMemcpy2DArrayToArray) (cudaMemcpy3DBatchAsync) (cudaMemcpy3DPeer) (cudaMemcpy3DPeerAsync)
  (cudaMemcpyArrayToArray) (cudaMemcpyBatchAsync) (cudaMemcpyFromArrayAsync) (cudaMemcpyToArrayAsync)
  (cudaMipmappedArrayGetMemoryRequirements) (cudaMipmappedArrayGetSparseProperties)
  (cudaOccupancyAvailableDynamicSMemPerBlock) (cudaOccupancyMaxActiveClusters)
  (cudaOccupancyMaxPotentialClusterSize) (cudaSetValidDevices) (cudaSignalExternalSemaphoresAsync)
  (cudaStreamBeginCaptureToGraph) (cudaStreamCopyAttributes) (cudaStreamGetAttribute)
  (cudaStreamGetCaptureInfo) (cudaStreamUpdateCaptureDependencies) (cudaUserObjectCreate)
  (cudaUserObjectRelease) (cudaUserObjectRetain) (cudaWaitExternalSemaphoresAsync)
  (cudaStreamGetCaptureInfo_v2) (cudaStreamGetCaptureInfo_v3) (cudaLaunchCooperativeKernelMultiDevice))
PORTENT_EACH(PORTENT_MISSING, (__cudaGetProcAddress) (cudaDeviceGetNvSciSyncAttributes) (cudaEGLStreamConsumerAcquireFrame)
  (cudaEGLStreamConsumerConnect) (cudaEGLStreamConsumerConnectWithFlags) (cudaEGLStreamConsumerDisconnect)
  (cudaEGLStreamConsumerReleaseFrame) (cudaEGLStreamProducerConnect) (cudaEGLStreamProducerDisconnect)
  (cudaEGLStreamProducerPresentFrame) (cudaEGLStreamProducerReturnFrame) (cudaEventCreateFromEGLSync)
  (cudaGraphAddDependencies_v2) (cudaGraphAddNode_v2) (cudaGraphGetEdges_v2) (cudaGraphNodeGetDependencies_v2)
  (cudaGraphNodeGetDependentNodes_v2) (cudaGraphRemoveDependencies_v2) (cudaGraphicsEGLRegisterImage)
  (cudaGraphicsResourceGetMappedEglFrame) (cudaGraphicsVDPAURegisterOutputSurface)
  (cudaGraphicsVDPAURegisterVideoSurface) (cudaSignalExternalSemaphoresAsync_v2)
  (cudaStreamUpdateCaptureDependencies_v2) (cudaThreadGetCacheConfig) (cudaThreadGetLimit) (cudaThreadSetLimit)
  (cudaVDPAUGetDevice) (cudaVDPAUSetVDPAUDevice) (cudaWaitExternalSemaphoresAsync_v2))
PORTENT_EACH(PORTENT_MISSING_BLAS_TYPES, (asum_v2) (axpy_v2) (copy_v2) (nrm2_v2) (rot_v2) (scal_v2) (swap_v2) (dot_v2) (gemv_v2) (gbmv_v2)
  (ger_v2) (symv_v2) (syr_v2) (trmv_v2) (trsv_v2) (symm_v2) (syrk_v2) (syr2k_v2) (trmm_v2) (trsm_v2)
  (geam) (dgmm) (gemvBatched) (gemvStridedBatched) (trsmBatched) (getrfBatched) (getriBatched)
  (getrsBatched) (geqrfBatched) (gelsBatched) (matinvBatched))
PORTENT_EACH(PORTENT_MISSING_BLAS, (Isamax_v2) (Idamax_v2) (Isamin_v2) (Idamin_v2) (Cdotc_v2) (Zdotc_v2) (Cdotu_v2) (Zdotu_v2) (Scnrm2_v2)
  (Dznrm2_v2) (Cgemm_v2) (Zgemm_v2) (CgemmBatched) (ZgemmBatched) (CgemmStridedBatched)
  (ZgemmStridedBatched) (AxpyEx) (DotEx) (Nrm2Ex) (ScalEx) (GetVersion_v2) (GetProperty)
  (Sgemm_v2_64) (Dgemm_v2_64) (GemmEx_64))

// clang-format on

}  // namespace portent::emulation
