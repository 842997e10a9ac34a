#pragma once

// Every call that the agent knows: X(id, name, Action, what it returns, its parameters...), in the
// words of parameters.h. This one table gives ids, names, signatures, wrappers and recording.
// Ids are part of the file format. Below 160 they are slots of the ICD dispatch table.
// clang-format off
#define BUFSCOPE_API_TABLE(X) \
  X(0, clGetPlatformIDs, Query, Status, Any32, Any, Any) \
  X(1, clGetPlatformInfo, Query, Status, Platform, Query, Any, Any, Any) \
  X(2, clGetDeviceIDs, Query, Status, Platform, Any64, Any32, Any, Any) \
  X(3, clGetDeviceInfo, Query, Status, Device, Query, Any, Any, Any) \
  X(4, clCreateContext, Create, Context, Any, Any32, Any, Notify, Any, Error) \
  X(5, clCreateContextFromType, Create, Context, Any, Any64, Notify, Any, Error) \
  X(6, clRetainContext, Retain, Status, Context) \
  X(7, clReleaseContext, Release, Status, Context) \
  X(8, clGetContextInfo, Query, Status, Context, Query, Any, Any, Any) \
  X(9, clCreateCommandQueue, Create, Queue, Context, Device, Flags, Error) \
  X(10, clRetainCommandQueue, Retain, Status, Queue) \
  X(11, clReleaseCommandQueue, Release, Status, Queue) \
  X(12, clGetCommandQueueInfo, Query, Status, Queue, Query, Any, Any, Any) \
  X(13, clSetCommandQueueProperty, Other, Status, Queue, Flags, Number, Any) \
  X(14, clCreateBuffer, Create, Memory, Context, Flags, Size, Pointer, Error) \
  X(15, clCreateImage2D, Create, Memory, Context, Flags, Any, Any, Any, Any, Pointer, Error) \
  X(16, clCreateImage3D, Create, Memory, Context, Flags, Any, Any, Any, Any, Any, Any, Pointer, \
    Error) \
  X(17, clRetainMemObject, Retain, Status, Memory) \
  X(18, clReleaseMemObject, Release, Status, Memory) \
  X(19, clGetSupportedImageFormats, Query, Status, Context, Any64, Any32, Any32, Any, Any) \
  X(20, clGetMemObjectInfo, Query, Status, Memory, Query, Any, Any, Any) \
  X(21, clGetImageInfo, Query, Status, Memory, Query, Any, Any, Any) \
  X(22, clCreateSampler, Create, Sampler, Context, Any32, Any32, Any32, Error) \
  X(23, clRetainSampler, Retain, Status, Sampler) \
  X(24, clReleaseSampler, Release, Status, Sampler) \
  X(25, clGetSamplerInfo, Query, Status, Sampler, Query, Any, Any, Any) \
  X(26, clCreateProgramWithSource, Create, Program, Context, Any32, Any, Any, Error) \
  X(27, clCreateProgramWithBinary, Create, Program, Context, Any32, Any, Any, Any, Any, Error) \
  X(28, clRetainProgram, Retain, Status, Program) \
  X(29, clReleaseProgram, Release, Status, Program) \
  X(30, clBuildProgram, Other, Status, Program, Any32, Any, Text, Notify, Any) \
  X(31, clUnloadCompiler, Other, Status) \
  X(32, clGetProgramInfo, Query, Status, Program, Query, Any, Any, Any) \
  X(33, clGetProgramBuildInfo, Query, Status, Program, Device, Query, Any, Any, Any) \
  X(34, clCreateKernel, Create, Kernel, Program, Text, Error) \
  X(35, clCreateKernelsInProgram, Create, Status, Program, Any32, Any, Any) \
  X(36, clRetainKernel, Retain, Status, Kernel) \
  X(37, clReleaseKernel, Release, Status, Kernel) \
  X(38, clSetKernelArg, SetArgument, Status, Kernel, Index, Size, Any) \
  X(39, clGetKernelInfo, Query, Status, Kernel, Query, Any, Any, Any) \
  X(40, clGetKernelWorkGroupInfo, Query, Status, Kernel, Device, Query, Any, Any, Any) \
  X(41, clWaitForEvents, Wait, Status, Count, Waits) \
  X(42, clGetEventInfo, Query, Status, Event, Query, Any, Any, Any) \
  X(43, clRetainEvent, Retain, Status, Event) \
  X(44, clReleaseEvent, Release, Status, Event) \
  X(45, clGetEventProfilingInfo, Query, Status, Event, Query, Any, Any, Any) \
  X(46, clFlush, Flush, Status, Queue) \
  X(47, clFinish, Finish, Status, Queue) \
  X(48, clEnqueueReadBuffer, Transfer, Status, Queue, From, Blocking, FromOffset, Size, Pointer, \
    Count, Waits, EventOut) \
  X(49, clEnqueueWriteBuffer, Transfer, Status, Queue, To, Blocking, ToOffset, Size, Pointer, \
    Count, Waits, EventOut) \
  X(50, clEnqueueCopyBuffer, Transfer, Status, Queue, From, To, FromOffset, ToOffset, Size, \
    Count, Waits, EventOut) \
  X(51, clEnqueueReadImage, Transfer, Status, Queue, From, Blocking, FromOrigin, Region, ToRow, \
    ToSlice, Pointer, Count, Waits, EventOut) \
  X(52, clEnqueueWriteImage, Transfer, Status, Queue, To, Blocking, ToOrigin, Region, FromRow, \
    FromSlice, Pointer, Count, Waits, EventOut) \
  X(53, clEnqueueCopyImage, Transfer, Status, Queue, From, To, FromOrigin, ToOrigin, Region, \
    Count, Waits, EventOut) \
  X(54, clEnqueueCopyImageToBuffer, Transfer, Status, Queue, From, To, FromOrigin, Region, \
    ToOffset, Count, Waits, EventOut) \
  X(55, clEnqueueCopyBufferToImage, Transfer, Status, Queue, From, To, FromOffset, ToOrigin, \
    Region, Count, Waits, EventOut) \
  X(56, clEnqueueMapBuffer, Map, Pointer, Queue, Memory, Blocking, Flags, Offset, Size, Count, \
    Waits, EventOut, Error) \
  X(57, clEnqueueMapImage, Map, Pointer, Queue, Memory, Blocking, Flags, Origin, Region, Any, \
    Any, Count, Waits, EventOut, Error) \
  X(58, clEnqueueUnmapMemObject, Unmap, Status, Queue, Memory, Pointer, Count, Waits, EventOut) \
  X(59, clEnqueueNDRangeKernel, Launch, Status, Queue, Kernel, Count, WorkOffset, WorkSize, \
    GroupSize, Count, Waits, EventOut) \
  X(60, clEnqueueTask, Launch, Status, Queue, Kernel, Count, Waits, EventOut) \
  X(61, clEnqueueNativeKernel, Launch, Status, Queue, Any, Any, Any, Count, Memories, Any, Count, \
    Waits, EventOut) \
  X(62, clEnqueueMarker, Marker, Status, Queue, NeededEventOut) \
  X(63, clEnqueueWaitForEvents, Barrier, Status, Queue, Count, Waits) \
  X(64, clEnqueueBarrier, Barrier, Status, Queue) \
  X(65, clGetExtensionFunctionAddress, Query, Any, Text) \
  X(66, clCreateFromGLBuffer, CreateShared, Memory, Context, Flags, Any32, Error) \
  X(67, clCreateFromGLTexture2D, CreateShared, Memory, Context, Flags, Any32, Any32, Any32, Error) \
  X(68, clCreateFromGLTexture3D, CreateShared, Memory, Context, Flags, Any32, Any32, Any32, Error) \
  X(69, clCreateFromGLRenderbuffer, CreateShared, Memory, Context, Flags, Any32, Error) \
  X(70, clGetGLObjectInfo, Query, Status, Memory, Any, Any) \
  X(71, clGetGLTextureInfo, Query, Status, Memory, Query, Any, Any, Any) \
  X(72, clEnqueueAcquireGLObjects, Acquire, Status, Queue, Count, Memories, Count, Waits, \
    EventOut) \
  X(73, clEnqueueReleaseGLObjects, HandBack, Status, Queue, Count, Memories, Count, Waits, \
    EventOut) \
  X(74, clGetGLContextInfoKHR, Query, Status, Any, Query, Any, Any, Any) \
  X(81, clSetEventCallback, Other, Status, Event, Number, Notify, Any) \
  X(82, clCreateSubBuffer, Create, Memory, Parent, Flags, Any32, Any, Error) \
  X(83, clSetMemObjectDestructorCallback, Other, Status, Memory, Notify, Any) \
  X(84, clCreateUserEvent, Create, Event, Context, Error) \
  X(85, clSetUserEventStatus, SetUserEvent, Status, Event, Number) \
  X(86, clEnqueueReadBufferRect, Transfer, Status, Queue, From, Blocking, FromOrigin, ToOrigin, \
    Region, FromRow, FromSlice, ToRow, ToSlice, Pointer, Count, Waits, EventOut) \
  X(87, clEnqueueWriteBufferRect, Transfer, Status, Queue, To, Blocking, ToOrigin, FromOrigin, \
    Region, ToRow, ToSlice, FromRow, FromSlice, Pointer, Count, Waits, EventOut) \
  X(88, clEnqueueCopyBufferRect, Transfer, Status, Queue, From, To, FromOrigin, ToOrigin, Region, \
    FromRow, FromSlice, ToRow, ToSlice, Count, Waits, EventOut) \
  X(89, clCreateSubDevicesEXT, Other, Status, Device, Any, Any32, Any, Any) \
  X(90, clRetainDeviceEXT, Other, Status, Device) \
  X(91, clReleaseDeviceEXT, Other, Status, Device) \
  X(92, clCreateEventFromGLsyncKHR, CreateShared, Event, Context, Any, Error) \
  X(93, clCreateSubDevices, Other, Status, Device, Any, Any32, Any, Any) \
  X(94, clRetainDevice, Other, Status, Device) \
  X(95, clReleaseDevice, Other, Status, Device) \
  X(96, clCreateImage, Create, Memory, Context, Flags, Any, Any, Pointer, Error) \
  X(97, clCreateProgramWithBuiltInKernels, Create, Program, Context, Any32, Any, Text, Error) \
  X(98, clCompileProgram, Other, Status, Program, Any32, Any, Text, Any32, Any, Any, Notify, Any) \
  X(99, clLinkProgram, Create, Program, Context, Any32, Any, Text, Any32, Any, Notify, Any, Error) \
  X(100, clUnloadPlatformCompiler, Other, Status, Platform) \
  X(101, clGetKernelArgInfo, Query, Status, Kernel, Index, Query, Any, Any, Any) \
  X(102, clEnqueueFillBuffer, Transfer, Status, Queue, To, Any, Any, ToOffset, Size, Count, \
    Waits, EventOut) \
  X(103, clEnqueueFillImage, Transfer, Status, Queue, To, Any, ToOrigin, Region, Count, Waits, \
    EventOut) \
  X(104, clEnqueueMigrateMemObjects, Migrate, Status, Queue, Count, Memories, Flags, Count, \
    Waits, EventOut) \
  X(105, clEnqueueMarkerWithWaitList, Marker, Status, Queue, Count, Waits, EventOut) \
  X(106, clEnqueueBarrierWithWaitList, Barrier, Status, Queue, Count, Waits, EventOut) \
  X(107, clGetExtensionFunctionAddressForPlatform, Query, Any, Platform, Text) \
  X(108, clCreateFromGLTexture, CreateShared, Memory, Context, Flags, Any32, Any32, Any32, Error) \
  X(119, clCreateFromEGLImageKHR, CreateShared, Memory, Context, Any, Any, Flags, Any, Error) \
  X(120, clEnqueueAcquireEGLObjectsKHR, Acquire, Status, Queue, Count, Memories, Count, Waits, \
    EventOut) \
  X(121, clEnqueueReleaseEGLObjectsKHR, HandBack, Status, Queue, Count, Memories, Count, Waits, \
    EventOut) \
  X(122, clCreateEventFromEGLSyncKHR, CreateShared, Event, Context, Any, Any, Error) \
  X(123, clCreateCommandQueueWithProperties, Create, Queue, Context, Device, Properties64, Error) \
  X(124, clCreatePipe, Create, Memory, Context, Flags, Any32, Any32, Any, Error) \
  X(125, clGetPipeInfo, Query, Status, Memory, Query, Any, Any, Any) \
  X(126, clSVMAlloc, Allocate, Pointer, Context, Flags, Size, Any32) \
  X(127, clSVMFree, Free, Nothing, Context, Pointer) \
  X(128, clEnqueueSVMFree, QueuedFree, Status, Queue, Count, Pointers, Notify, Any, Count, \
    Waits, EventOut) \
  X(129, clEnqueueSVMMemcpy, Transfer, Status, Queue, Blocking, Pointer, FromPointer, Size, \
    Count, Waits, EventOut) \
  X(130, clEnqueueSVMMemFill, Transfer, Status, Queue, Pointer, Any, Any, Size, Count, Waits, \
    EventOut) \
  X(131, clEnqueueSVMMap, Map, Status, Queue, Blocking, Flags, Pointer, Size, Count, \
    Waits, EventOut) \
  X(132, clEnqueueSVMUnmap, Unmap, Status, Queue, Pointer, Count, Waits, EventOut) \
  X(133, clCreateSamplerWithProperties, Create, Sampler, Context, Any, Error) \
  X(134, clSetKernelArgSVMPointer, SetArgument, Status, Kernel, Index, Pointer) \
  X(135, clSetKernelExecInfo, SetExecInfo, Status, Kernel, Query, Size, Any) \
  X(136, clGetKernelSubGroupInfoKHR, Query, Status, Kernel, Device, Query, Any, Any, Any, Any, \
    Any) \
  X(137, clCloneKernel, Create, Kernel, Kernel, Error) \
  X(138, clCreateProgramWithIL, Create, Program, Context, Any, Any, Error) \
  X(139, clEnqueueSVMMigrateMem, Migrate, Status, Queue, Count, Pointers, Any, Flags, Count, \
    Waits, EventOut) \
  X(140, clGetDeviceAndHostTimer, Query, Status, Device, Any, Any) \
  X(141, clGetHostTimer, Query, Status, Device, Any) \
  X(142, clGetKernelSubGroupInfo, Query, Status, Kernel, Device, Query, Any, Any, Any, Any, Any) \
  X(143, clSetDefaultDeviceCommandQueue, Other, Status, Context, Device, Queue) \
  X(144, clSetProgramReleaseCallback, Other, Status, Program, Notify, Any) \
  X(145, clSetProgramSpecializationConstant, Other, Status, Program, Index, Size, Any) \
  X(146, clCreateBufferWithProperties, Create, Memory, Context, Properties64, Flags, Size, \
    Pointer, Error) \
  X(147, clCreateImageWithProperties, Create, Memory, Context, Properties64, Flags, Any, Any, \
    Pointer, Error) \
  X(148, clSetContextDestructorCallback, Other, Status, Context, Notify, Any) \
  X(160, clImportMemoryARM, Create, Memory, Context, Flags, Properties, Pointer, Size, Error) \
  X(161, clCreateCommandQueueWithPropertiesKHR, Create, Queue, Context, Device, Properties64, \
    Error) \
  X(162, clCreateProgramWithILKHR, Create, Program, Context, Any, Any, Error) \
  X(163, clCreateBufferWithPropertiesINTEL, Create, Memory, Context, Properties64, Flags, Size, \
    Pointer, Error) \
  X(164, clSetMemObjectDestructorAPPLE, Other, Status, Memory, Notify, Any) \
  X(165, clEnqueueMigrateMemObjectEXT, Migrate, Status, Queue, Count, Memories, Flags, Count, \
    Waits, EventOut) \
  X(166, clEnqueueAcquireExternalMemObjectsKHR, Acquire, Status, Queue, Count, Memories, Count, \
    Waits, EventOut) \
  X(167, clEnqueueReleaseExternalMemObjectsKHR, HandBack, Status, Queue, Count, Memories, Count, \
    Waits, EventOut) \
  X(168, clCreateCommandBufferKHR, Create, CommandBuffer, Count, Queues, Any, Error) \
  X(169, clRetainCommandBufferKHR, Retain, Status, CommandBuffer) \
  X(170, clReleaseCommandBufferKHR, Release, Status, CommandBuffer) \
  X(171, clFinalizeCommandBufferKHR, Other, Status, CommandBuffer) \
  X(172, clGetCommandBufferInfoKHR, Query, Status, CommandBuffer, Query, Any, Any, Any) \
  X(173, clEnqueueCommandBufferKHR, Replay, Status, Count, Queues, CommandBuffer, Count, Waits, \
    EventOut) \
  X(174, clCommandBarrierWithWaitListKHR, Other, Status, CommandBuffer, Any, CommandProperties, \
    Any, Any, Any, Any) \
  X(175, clCommandCopyBufferKHR, RecordTransfer, Status, CommandBuffer, Any, CommandProperties, \
    From, To, FromOffset, ToOffset, Size, Any, Any, Any, Any) \
  X(176, clCommandCopyBufferRectKHR, RecordTransfer, Status, CommandBuffer, Any, \
    CommandProperties, From, To, FromOrigin, ToOrigin, Region, FromRow, FromSlice, ToRow, \
    ToSlice, Any, Any, Any, Any) \
  X(177, clCommandCopyBufferToImageKHR, RecordTransfer, Status, CommandBuffer, Any, \
    CommandProperties, From, To, FromOffset, ToOrigin, Region, Any, Any, Any, Any) \
  X(178, clCommandCopyImageKHR, RecordTransfer, Status, CommandBuffer, Any, CommandProperties, \
    From, To, FromOrigin, ToOrigin, Region, Any, Any, Any, Any) \
  X(179, clCommandCopyImageToBufferKHR, RecordTransfer, Status, CommandBuffer, Any, \
    CommandProperties, From, To, FromOrigin, Region, ToOffset, Any, Any, Any, Any) \
  X(180, clCommandFillBufferKHR, RecordTransfer, Status, CommandBuffer, Any, CommandProperties, \
    To, Any, Any, ToOffset, Size, Any, Any, Any, Any) \
  X(181, clCommandFillImageKHR, RecordTransfer, Status, CommandBuffer, Any, CommandProperties, \
    To, Any, ToOrigin, Region, Any, Any, Any, Any) \
  X(182, clCommandNDRangeKernelKHR, RecordLaunch, Status, CommandBuffer, Any, Any, Kernel, Count, \
    WorkOffset, WorkSize, GroupSize, Any32, Any, Any, Any) \
  X(183, clHostMemAllocINTEL, Allocate, Pointer, Context, Any, Size, Any32, Error) \
  X(184, clDeviceMemAllocINTEL, Allocate, Pointer, Context, Device, Any, Size, Any32, Error) \
  X(185, clSharedMemAllocINTEL, Allocate, Pointer, Context, Device, Any, Size, Any32, Error) \
  X(186, clMemFreeINTEL, Free, Status, Context, Pointer) \
  X(187, clMemBlockingFreeINTEL, Free, Status, Context, Pointer) \
  X(188, clSetKernelArgMemPointerINTEL, SetArgument, Status, Kernel, Index, Pointer) \
  X(189, clEnqueueMemFillINTEL, Transfer, Status, Queue, Pointer, Any, Any, Size, Count, Waits, \
    EventOut) \
  X(190, clEnqueueMemsetINTEL, Transfer, Status, Queue, Pointer, Any32, Size, Count, Waits, \
    EventOut) \
  X(191, clEnqueueMemcpyINTEL, Transfer, Status, Queue, Blocking, Pointer, FromPointer, Size, \
    Count, Waits, EventOut) \
  X(192, clEnqueueMigrateMemINTEL, Migrate, Status, Queue, Pointer, Size, Flags, Count, Waits, \
    EventOut) \
  X(193, clEnqueueMemAdviseINTEL, OtherCommand, Status, Queue, Pointer, Size, Any32, Count, \
    Waits, EventOut) \
  X(194, clSVMAllocARM, Allocate, Pointer, Context, Flags, Size, Any32) \
  X(195, clSVMFreeARM, Free, Nothing, Context, Pointer) \
  X(196, clEnqueueSVMFreeARM, QueuedFree, Status, Queue, Count, Pointers, Notify, Any, Count, \
    Waits, EventOut) \
  X(197, clEnqueueSVMMemcpyARM, Transfer, Status, Queue, Blocking, Pointer, FromPointer, Size, \
    Count, Waits, EventOut) \
  X(198, clEnqueueSVMMemFillARM, Transfer, Status, Queue, Pointer, Any, Any, Size, Count, Waits, \
    EventOut) \
  X(199, clEnqueueSVMMapARM, Map, Status, Queue, Blocking, Flags, Pointer, Size, Count, Waits, \
    EventOut) \
  X(200, clEnqueueSVMUnmapARM, Unmap, Status, Queue, Pointer, Count, Waits, EventOut) \
  X(201, clSetKernelArgSVMPointerARM, SetArgument, Status, Kernel, Index, Pointer) \
  X(202, clSetKernelExecInfoARM, SetExecInfo, Status, Kernel, Query, Size, Any)

// The calls of OpenMP and HSA: X(id, name). They have wrappers of their own, and openmp.h says
// what those record.
#define BUFSCOPE_OFFLOAD_TABLE(X) \
  X(230, omp_alloc) \
  X(231, omp_aligned_alloc) \
  X(232, omp_calloc) \
  X(233, omp_aligned_calloc) \
  X(234, omp_realloc) \
  X(235, omp_free) \
  X(236, GOMP_alloc) \
  X(237, GOMP_free) \
  X(238, omp_init_allocator) \
  X(239, omp_set_default_device) \
  X(240, GOMP_target_ext) \
  X(241, GOMP_target_data_ext) \
  X(242, GOMP_target_enter_exit_data) \
  X(243, hsa_amd_svm_attributes_set) \
  X(244, hsa_amd_svm_prefetch_async)
// clang-format on
