#include "tests/support/strict_driver.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "engine/egl_context.hpp"
#include "engine/gl.hpp"

namespace fragsight::test {
namespace {

thread_local std::vector<std::string>* expectedBreaches = nullptr;

void enforce(bool kept, const char* rule) {
  if (kept) return;
  if (expectedBreaches == nullptr) {
    FAIL_CHECK("OpenGL 4.5 requires that ", std::string(rule));
  } else {
    expectedBreaches->emplace_back(rule);
  }
}

/// For each texture and buffer, the barriers that have not been issued since it was last used.
class Debts {
 public:
  void add(GLenum kind, GLuint name, GLbitfield barriers) {
    const std::scoped_lock lock(mutex_);
    if (name != 0) owed_[engine::currentNativeContext()][{kind, name}] |= barriers;
  }
  void forget(GLenum kind, GLuint name) {
    const std::scoped_lock lock(mutex_);
    owed_[engine::currentNativeContext()].erase({kind, name});
  }
  void pay(GLbitfield barriers) {
    const std::scoped_lock lock(mutex_);
    for (auto& [object, owed] : owed_[engine::currentNativeContext()]) owed &= ~barriers;
  }
  bool paid(GLenum kind, GLuint name, GLbitfield barrier) {
    const std::scoped_lock lock(mutex_);
    return (owed_[engine::currentNativeContext()][{kind, name}] & barrier) == 0;
  }

 private:
  std::mutex mutex_;
  std::map<void*, std::map<std::pair<GLenum, GLuint>, GLbitfield>> owed_;
};

Debts debts;

/// Has `Watch` see the arguments of each call through one of GLEW's pointers, after the driver.
template <typename Watch, typename... Arguments>
void watch(void (*&function)(Arguments...), Watch /*watch*/) {
  static const auto kDriver = function;
  function = [](Arguments... arguments) {
    kDriver(arguments...);
    Watch()(arguments...);
  };
}

/// With every bit set: not a number, or the largest one.
void fillWithRubbish(GLuint texture, GLenum internalFormat) {
  const auto format = engine::formatOf(internalFormat);
  if (!format) return;
  const engine::FormatTraits& traits = engine::traitsOf(*format);
  constexpr std::array kRubbish{~0U, ~0U, ~0U, ~0U};
  glClearTexImage(texture, 0, traits.pixelFormat, traits.pixelType, kRubbish.data());
}

void noteTransfer(GLuint texture) {
  enforce(debts.paid(GL_TEXTURE, texture, GL_TEXTURE_UPDATE_BARRIER_BIT), "a barrier parts a store from a transfer");
}

void noteReading(GLuint texture) {
  noteTransfer(texture);
  debts.add(GL_TEXTURE, texture, GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
}

void noteFetch(GLuint texture) {
  enforce(debts.paid(GL_TEXTURE, texture, GL_TEXTURE_FETCH_BARRIER_BIT), "a barrier parts a store from a fetch");
  debts.add(GL_TEXTURE, texture, GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
}

void noteUpdate(GLuint buffer) {
  enforce(debts.paid(GL_BUFFER, buffer, GL_BUFFER_UPDATE_BARRIER_BIT), "a barrier parts a store from an update");
}

// The engine binds an image or a storage block just before the shader that writes it, so binding counts as writing.
void watchBarriers() {
  watch(glMemoryBarrier, [](GLbitfield barriers) { debts.pay(barriers); });
  watch(glCreateTextures, [](GLenum, GLsizei, const GLuint* name) { debts.forget(GL_TEXTURE, *name); });
  watch(glCreateBuffers, [](GLsizei, const GLuint* name) { debts.forget(GL_BUFFER, *name); });
  watch(glBindImageTexture, [](GLuint, GLuint texture, GLint, GLboolean, GLint, GLenum access, GLenum) {
    if (access == GL_READ_ONLY) return noteFetch(texture);
    enforce(debts.paid(GL_TEXTURE, texture, GL_SHADER_IMAGE_ACCESS_BARRIER_BIT),
            "a barrier parts a store from earlier uses");
    debts.add(GL_TEXTURE, texture, GL_ALL_BARRIER_BITS);
  });
  watch(glBindTextureUnit, [](GLuint, GLuint texture) { noteFetch(texture); });
  watch(glTextureSubImage2D, [](GLuint texture, auto...) { noteTransfer(texture); });
  watch(glClearTexImage, [](GLuint texture, auto...) { noteTransfer(texture); });
  watch(glGetTextureSubImage, [](GLuint texture, auto...) { noteReading(texture); });
  watch(glCopyImageSubData, [](GLuint source, GLenum, GLint, GLint, GLint, GLint, GLuint target, auto...) {
    noteReading(source);
    noteTransfer(target);
  });
  watch(glBindBufferRange, [](GLenum kind, GLuint, GLuint buffer, auto...) {
    if (kind == GL_SHADER_STORAGE_BUFFER) debts.add(GL_BUFFER, buffer, GL_ALL_BARRIER_BITS);
  });
  watch(glNamedBufferSubData, [](GLuint buffer, auto...) { noteUpdate(buffer); });
  watch(glClearNamedBufferData, [](GLuint buffer, auto...) { noteUpdate(buffer); });
}

// llvmpipe itself offers no more than the minimum of texture size, layers, draw buffers, threads and shared memory.
void watchLimits() {
  watch(glBindBufferRange, [](GLenum kind, GLuint, GLuint, GLintptr offset, GLsizeiptr bytes) {
    enforce(offset % 256 == 0, "a block starts at a multiple of 256 bytes");
    enforce(bytes <= (kind == GL_UNIFORM_BUFFER ? 1 << 14 : 1 << 27), "a block fits 16 KB if uniform, else 128 MB");
  });
  watch(glDispatchCompute, [](GLuint x, GLuint y, GLuint z) {
    enforce(std::max({x, y, z}) <= 65535, "there are at most 65,535 groups along an axis");
    std::array<GLint, 3> group{};
    glGetProgramiv(engine::glInteger(GL_CURRENT_PROGRAM), GL_COMPUTE_WORK_GROUP_SIZE, group.data());
    enforce(group[2] <= 64, "a group is at most 64 threads deep");
  });
}

}  // namespace

void makeDriverStrict() {
  watchBarriers();
  watchLimits();
  watch(glTextureStorage2D, [](GLuint texture, GLsizei, GLenum format, auto...) { fillWithRubbish(texture, format); });
  watch(glTextureStorage3D, [](GLuint texture, GLsizei, GLenum format, auto...) { fillWithRubbish(texture, format); });
}

std::vector<std::string> rulesBrokenBy(const std::function<void()>& work) {
  std::vector<std::string> rules;
  const std::unique_ptr<void, void (*)(void*)> end(&rules, [](void*) { expectedBreaches = nullptr; });
  expectedBreaches = &rules;
  work();
  return rules;
}

}  // namespace fragsight::test
