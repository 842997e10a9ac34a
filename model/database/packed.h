#pragma once

#include <span>
#include <string>
#include <string_view>

// The blobs of the derived tables: a byte that says how, and then the bytes, plain or compressed.
namespace bufscope {

std::string packBlob(std::string_view plain);
/// The result lies in `stored` or in `room`. Throws Error if it is damaged, or does not fit.
std::string_view unpackBlob(std::string_view stored, std::span<char> room);

[[noreturn]] void refuseDamagedBlob();

}  // namespace bufscope
