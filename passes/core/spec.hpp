#pragma once

#include <filesystem>
#include <memory>

#include <algorithm>
#include <cmath>
#include <fragsight/context.hpp>

#include "passes/core/option.hpp"
#include "passes/core/result.hpp"
#include "passes/core/shapes.hpp"
#include "passes/core/texture_layout.hpp"

namespace fragsight {

class Pipeline;

/// The kind of model that a pipeline takes.
struct ModelSpec {
  std::string type;  ///< This is its class, in C++ and in Python.
  std::string help;
  /// This function of the class gives the model that "default" names. It is empty if the user must give a model.
  std::string standard{};
  /// It takes a shipped model's name, or a path.
  std::function<void(Settings&, const std::string&)> load{};
  std::function<void(Settings&, std::string_view bytes)> decode{};
};

/// A number that a user can turn: an option that has a slider, or a parameter of a shader.
struct Control {
  std::string name;
  Option::Type type = Option::Type::Number;  ///< It is `Bool`, `Integer` or `Number`.
  double value = 0;
  Range range{};
  std::function<void(Settings&, double)> set{};
  bool live = false;  ///< Whether `Pipeline::set` takes it by its name. Otherwise the pipeline must be made anew.
  std::string help{};
  double defaultValue = 0;
};

/// For a pipeline that is made from files which its user edits. None of these needs a device.
struct SourceSpec {
  std::string extension;
  /// Reads the files unless the settings hold them already, and checks the settings against them.
  std::function<void(Settings&)> read;
  /// Reads the files again, and drops the settings that no longer apply.
  std::function<void(Settings&)> reread;
  /// Gives every file that was looked for, even by a reading that threw.
  std::function<std::vector<std::filesystem::path>(const Settings&)> files;
  /// Throws unless the files declare that parameter and the value suits it. Requires `read`.
  std::function<void(Settings&, std::string_view name, double value)> setParameter;
  /// Gives the textures that a result has, as the option "outputs" chooses them. Requires `read`.
  std::function<Names(const Settings&)> outputs;
  Names otherExtensions{};
};

/// Describes a pipeline once, for every front end.
struct Spec {
  /// Whether a frame's result depends on the frames before it.
  enum class History {
    Never,
    Possible,  ///< `Pipeline::usesHistory` tells.
    Objects,   ///< It follows the objects given to `Pipeline::add`, and its items are `Track`s.
  };

  std::string name;    ///< This is the command, and the name in the viewer.
  std::string verb{};  ///< If it is not empty, the command for batches is the name followed by this.
  /// If it is not empty, the spec has no command of its own: this one runs it when its `--model` is a network.
  std::string variantOf{};
  std::string help;
  std::string details{};          ///< These sentences follow the help in the docstring of the class.
  std::string type;               ///< This is the class in Python. It is empty if the spec has none.
  std::string base{};             ///< If it is not empty, the class is a subclass of the one with this name.
  std::string method;             ///< This method of the class runs one frame.
  std::string batchMethod{};      ///< This one runs several together, where that is faster.
  std::optional<int> maxBatch{};  ///< That method hands over so many frames at a time, if more would be no faster.
  History history = History::Never;
  bool takesBoxes = false;  ///< Whether it has `Pipeline::runInBoxes`.

  Settings defaults;  ///< They lack the model.
  std::optional<ModelSpec> model{};
  std::optional<SourceSpec> source{};
  std::vector<Option> options;
  /// Adds the controls that are no option's own.
  std::function<void(const Settings&, std::vector<Control>&)> addControls{};

  Schema schema;
  std::function<Drawing(const Result&, cv::Size picture)> draw{};
  std::function<void(const Settings&, std::string_view texture, TextureLayout&)> layOut{};

  /// Requires a scope. Front ends call `makePipeline`.
  std::unique_ptr<Pipeline> (*make)(const Spec&, const Context&, Settings) = nullptr;

  [[nodiscard]] const std::string& command() const { return variantOf.empty() ? name : variantOf; }
  /// Null if there is no option of that name.
  [[nodiscard]] const Option* find(std::string_view option) const;
  /// Changes a live option or a parameter. Throws, and changes nothing, if the value does not suit it.
  void set(Settings& settings, std::string_view option, double value) const;
  /// Requires settings with a model, and with their source read.
  [[nodiscard]] std::vector<Control> controls(const Settings& settings) const;
};

/// A pipeline's own options, followed by those of the engine.
template <typename Own>
std::vector<Option> withEngineOptions(std::vector<Option> options) {
  std::ranges::move(engineOptions<Own>(), std::back_inserter(options));
  return options;
}

/// The spec, with functions that put a model into the member `model` of `Own`. `named` gives a model by name or path.
template <typename Own, typename Model>
ModelSpec bound(ModelSpec spec, Model (*named)(const std::string&)) {
  spec.load = [named](Settings& settings, const std::string& name) {
    std::any_cast<Own&>(settings).model = named(name);
  };
  spec.decode = [](Settings& settings, std::string_view bytes) {
    std::any_cast<Own&>(settings).model = Model::fromBytes(bytes);
  };
  return spec;
}

/// The spec, with `check` called once a model has been put into the settings, which have their options by then.
inline ModelSpec checkedBy(ModelSpec spec, void (*check)(Settings&)) {
  const auto thenCheck = [check](const auto& put) {
    return [check, put](Settings& settings, const auto& model) {
      put(settings, model);
      check(settings);
    };
  };
  spec.load = thenCheck(spec.load);
  spec.decode = thenCheck(spec.decode);
  return spec;
}

/// Adds the options of a search through a pyramid, after the first option.
/// `natural` gives the model's own smallest size and scale step.
template <typename Own>
void addPyramidOptions(std::vector<Option>& options, const std::string& measure,
                       std::pair<double, double> (*natural)(const Own&)) {
  static constexpr double kMaxSlider = 4000;
  const auto sizes = [natural](const Settings& settings) {
    const auto& own = std::any_cast<const Own&>(settings);
    const double size = natural(own).first;
    const double smallest = own.minSize.value_or(size);
    const double largest = own.maxSize.value_or(std::max(kMaxSlider, smallest));
    return std::pair(Slider{{std::ceil(size / 2), std::min(largest, 20 * size)}, smallest},
                     Slider{{std::ceil(smallest), kMaxSlider}, largest});
  };
  options.insert(
      options.begin() + 1,
      {bound<Own>(&Own::minSize, {.name = "min_size",
                                  .flag = "--min-size",
                                  .help = "The smallest " + measure + " in pixels; by default the model's",
                                  .slider = [sizes](const Settings& settings) { return sizes(settings).first; }}),
       bound<Own>(&Own::maxSize, {.name = "max_size",
                                  .flag = "--max-size",
                                  .help = "The largest " + measure + " in pixels",
                                  .slider = [sizes](const Settings& settings) { return sizes(settings).second; }}),
       bound<Own>(&Own::scaleStep, {.name = "scale_step",
                                    .flag = "--scale-step",
                                    .help = "The ratio between pyramid levels; by default the model's",
                                    .noun = "the scale step",
                                    .range = {1.01, 4},
                                    .slider = [natural](const Settings& settings) {
                                      return Slider{{1.02, 2}, natural(std::any_cast<const Own&>(settings)).second};
                                    }})});
}

}  // namespace fragsight
