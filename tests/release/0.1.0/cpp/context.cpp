#include <thread>

#include <fragsight/context.hpp>
#include <fragsight/error.hpp>
#include <fragsight/texture_view.hpp>

#include "check.hpp"

using namespace fragsight;

namespace {

/// Programs store enumerators as numbers, and index tables by them.
template <typename Enum>
bool countFromZero(std::initializer_list<Enum> values) {
  int next = 0;
  return std::ranges::all_of(values, [&](Enum value) { return static_cast<int>(value) == next++; });
}

void checkErrors() {
  const auto kinds = {ErrorKind::Device,   ErrorKind::OutOfMemory, ErrorKind::Shader,
                      ErrorKind::Argument, ErrorKind::Model,       ErrorKind::File};
  CHECK(countFromZero(kinds));
  for (const ErrorKind kind : kinds) {
    try {
      throw Error(kind, "why");
    } catch (const std::runtime_error& error) {
      const Error copy = dynamic_cast<const Error&>(error);
      static_assert(noexcept(copy.kind()));
      CHECK(copy.kind() == kind && std::string(copy.what()) == "why");
    }
  }
  CHECK_THROWS(Device, Context::headless(9999));
  CHECK_THROWS(Device, Context::adopt());
}

void checkPlainTypes() {
  CHECK(countFromZero({Executor::Auto, Executor::Fragment, Executor::Compute}));
  CHECK(countFromZero({Cuda::Auto, Cuda::On, Cuda::Off}));
  CHECK(countFromZero({Format::R8, Format::RGB8, Format::RGBA8, Format::R32F, Format::RG32F, Format::RGBA32F,
                       Format::R16UI, Format::R32UI, Format::RG32UI, Format::RGBA32UI, Format::RGBA32I}));

  const TextureView none;
  CHECK(none.id == 0 && none.size.empty() && none.format == Format::RGBA8 && none.layers == 0 && !none.bottomUp);
  for (const auto& view : {TextureView{1, {2, 3}, Format::R8, 4, true},
                           TextureView{.id = 1, .size = {2, 3}, .format = Format::R8, .layers = 4, .bottomUp = true}})
    CHECK(view.id == 1 && view.size == cv::Size(2, 3) && view.format == Format::R8 && view.layers == 4 &&
          view.bottomUp);

  CHECK(!CudaInfo().built && CudaInfo().index == -1);
  for (const auto& cuda :
       {CudaInfo{true, 1, "n", "p"}, CudaInfo{.built = true, .index = 1, .name = "n", .problem = "p"}})
    CHECK(cuda.built && cuda.index == 1 && cuda.name == "n" && cuda.problem == "p");

  CHECK(PassTime().milliseconds == 0);
  for (const auto& time : {PassTime{"n", 2}, PassTime{.name = "n", .milliseconds = 2}})
    CHECK(time.name == "n" && time.milliseconds == 2);

  CHECK(DeviceInfo().index == -1 && !DeviceInfo().software);
  for (const auto& info :
       {DeviceInfo{1, "n", "v", "4", true, "p"},
        DeviceInfo{.index = 1, .name = "n", .vendor = "v", .version = "4", .software = true, .problem = "p"}})
    CHECK(info.index == 1 && info.name + info.vendor + info.version + info.problem == "nv4p" && info.software);

  const DeviceLimits named{.textureSize = 1,
                           .textureLayers = 2,
                           .drawBuffers = 3,
                           .uniformBlockBytes = 4,
                           .sharedMemoryBytes = 5,
                           .workGroupSize = 6};
  for (const auto& [size, layers, buffers, uniforms, shared, group] : {named, DeviceLimits{1, 2, 3, 4, 5, 6}})
    CHECK(std::vector{size, layers, buffers, uniforms, shared, group} == std::vector{1, 2, 3, 4, 5, 6});
}

void checkHeadless() {
  const Context context = Context::headless();
  const auto& [index, name, vendor, version, software, problem] = context.info();
  CHECK(as<int>(index) >= 0 && !name.empty() && !vendor.empty() && !version.empty() && problem.empty());
  const auto devices = as<std::vector<DeviceInfo>>(listDevices());
  CHECK(devices.at(index).name == name && devices.at(index).software == as<bool>(software));
  CHECK(Context::headless(index).info().name == name);
  Context copy = Context::headless(std::nullopt);
  copy = context;
  CHECK(copy.info().index == index);
  const DeviceLimits& limits = context.limits();
  CHECK(limits.textureSize >= 16384 && limits.textureLayers >= 2048 && limits.drawBuffers >= 8);
  CHECK(limits.uniformBlockBytes >= 16384 && limits.sharedMemoryBytes >= 32768 && limits.workGroupSize >= 1024);
  const auto [built, cudaIndex, cudaName, cudaProblem] = context.cuda();
  CHECK(!cudaProblem.empty() || (built && cudaIndex >= 0 && !cudaName.empty()));
  CHECK_THROWS(Argument, context.setMaxMegapixels(-1));

  context.release();
  int seen = -1;
  std::thread([&] {
    seen = copy.cuda().index;
    copy.release();
  }).join();
  CHECK(seen == cudaIndex);
}

}  // namespace

void checkContext() {
  checkErrors();
  checkPlainTypes();
  checkHeadless();

  makeHostContext();
  const Context adopted = Context::adopt();
  CHECK(adopted.info().index == -1);
  const cv::Mat image = picture("bar");
  const unsigned texture = upload(image);
  const auto [id, size, format, layers, bottomUp] = adopted.wrap(texture);
  CHECK(as<unsigned>(id) == texture && size == image.size() && format == Format::R8 && layers == 0 && !bottomUp);
  CHECK(cv::norm(adopted.read(adopted.wrap(texture)), image) == 0);
  CHECK(cv::norm(adopted.read({texture, size, format}), image) == 0);
}
