#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "capture/agent/base/opencl.h"
#include "capture/agent/record/call.h"
#include "capture/wire/programs.h"

// Records what programs are built from, so that the desktop can read their kernels.
namespace bufscope::agent {

/// 0 stands for none.
using BuildId = std::uint64_t;

/// For clBuildProgram or clCompileProgram, before it is forwarded: a callback may make kernels.
BuildId recordSourceBuild(const Call& call, cl_context context, std::string_view options);
/// These are for calls that have made a program.
BuildId recordIl(const Call& call);
BuildId recordBinary(const Call& call);
BuildId recordLink(std::span<const BuildId> inputs);
BuildId recordUnknownBuild(wire::UnknownCode why);

/// After clGetProgramInfo has given out binaries, which a later run may load.
void recordTakenBinaries(const Call& call, BuildId build);

}  // namespace bufscope::agent
