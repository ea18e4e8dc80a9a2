// The classes in this folder check what a user gives them, open a `Device::Scope`, and call the engine.
#pragma once

#include <memory>
#include <string_view>

#include "engine/device.hpp"
#include "engine/fail.hpp"

namespace fragsight {

/// Returns a public object's implementation. Throws if the object was moved from.
template <typename Impl>
Impl& requireLive(const std::unique_ptr<Impl>& impl, const char* className) {
  if (!impl) fail(ErrorKind::Argument, "this {} was moved from; use the one that it was moved to", className);
  return *impl;
}

/// Throws unless a texture was made on the device that is to use it, since its GL name means nothing elsewhere.
inline void requireSameContext(const engine::Device& owner, const engine::Device& user, std::string_view texture) {
  if (&owner == &user) return;
  fail(ErrorKind::Argument, "{} belongs to another context; make both from one Context, or read it and upload it",
       texture);
}

}  // namespace fragsight
