#include "engine/buffer.hpp"

#include <bit>

#include "engine/device.hpp"
#include "engine/fail.hpp"
#include "engine/gl.hpp"

namespace fragsight::engine {
namespace {

void deleteBuffer(Handle::Name name) {
  const auto id = static_cast<GLuint>(name);
  glDeleteBuffers(1, &id);
}

void deleteSync(Handle::Name name) { glDeleteSync(std::bit_cast<GLsync>(name)); }

}  // namespace

Buffer::Buffer(Device& device, Kind kind, std::size_t bytes, const void* contents) : bytes_(bytes) {
  GLuint id = 0;
  glCreateBuffers(1, &id);
  handle_ = Handle(device, id, deleteBuffer, bytes);
  GLbitfield access = GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT | GL_MAP_WRITE_BIT;
  if (kind == Kind::MappedForReading) access |= GL_MAP_READ_BIT;
  const auto size = static_cast<GLsizeiptr>(bytes);
  const std::string action = fmt::format("allocating a buffer of {} MB", bytes / 1'000'000);
  GLbitfield flags = kind == Kind::Device ? GL_DYNAMIC_STORAGE_BIT : 0;
  const bool mapped = kind == Kind::MappedForWriting || kind == Kind::MappedForReading;
  if (mapped) flags = access | GL_CLIENT_STORAGE_BIT;
  glNamedBufferStorage(id, size, contents, flags);
  checkGl(action);
  if (!mapped) return;
  mapped_ = static_cast<std::byte*>(glMapNamedBufferRange(id, 0, size, access));
  checkGl(action);
}

void Buffer::write(std::span<const std::byte> contents) {
  glNamedBufferSubData(handle_.id(), 0, static_cast<GLsizeiptr>(contents.size()), contents.data());
  checkGl("writing a buffer");
}

void Buffer::zero() { glClearNamedBufferData(handle_.id(), GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, nullptr); }

Fence::Fence(Device& device)
    : handle_(device, std::bit_cast<Handle::Name>(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0)), deleteSync) {}

Fence Fence::afterStores(Device& device) {
  glMemoryBarrier(GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
  return Fence(device);
}

bool Fence::passed() const {
  if (!handle_) return true;
  return glClientWaitSync(std::bit_cast<GLsync>(handle_.name()), GL_SYNC_FLUSH_COMMANDS_BIT, 0) != GL_TIMEOUT_EXPIRED;
}

void Fence::wait() {
  if (!handle_) return;
  constexpr GLuint64 kSecond = 1'000'000'000;
  GLenum status = GL_TIMEOUT_EXPIRED;
  while (status == GL_TIMEOUT_EXPIRED) {
    status = glClientWaitSync(std::bit_cast<GLsync>(handle_.name()), GL_SYNC_FLUSH_COMMANDS_BIT, kSecond);
  }
  handle_.device().checkForReset();
  handle_ = {};
  if (status == GL_WAIT_FAILED) fail(ErrorKind::Device, "the device stopped answering; make a new context");
}

}  // namespace fragsight::engine
