// The numbers of the fields are those of onnx.proto.
#include <bit>
#include <charconv>
#include <cstring>
#include <opencv2/core.hpp>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "engine/fail.hpp"
#include "passes/common/half.hpp"
#include "passes/common/text.hpp"
#include "passes/nn/onnx/model.hpp"

namespace fragsight::nn::onnx {
namespace {

using Message = protozero::pbf_reader;

enum DataType {
  kFloat = 1,
  kUint8,
  kInt8,
  kUint16,
  kInt16,
  kInt32,
  kInt64,
  kString,
  kBool,
  kHalf,
  kDouble,
  kUint32,
  kUint64,
  kComplex64,
  kComplex128,
  kBrainHalf
};

/// This field of the model is our own, and other readers skip it. Each holds the name and the bytes of an external
/// file.
constexpr int kBundledFile = 20'001;
constexpr int kMaxNesting = 8;

// Protozero only asserts that a field has the expected encoding, so each reading here is matched against it.
constexpr std::uint32_t whole(int field) { return protozero::tag_and_type(field, protozero::pbf_wire_type::varint); }
constexpr std::uint32_t single(int field) { return protozero::tag_and_type(field, protozero::pbf_wire_type::fixed32); }
constexpr std::uint32_t wide(int field) { return protozero::tag_and_type(field, protozero::pbf_wire_type::fixed64); }
constexpr std::uint32_t nested(int field) {
  return protozero::tag_and_type(field, protozero::pbf_wire_type::length_delimited);
}

/// Calls `take` with each field's key, and skips the field if that returns false.
template <typename Take>
void forEachField(Message message, Take take) {
  while (message.next()) {
    if (!take(message.tag_and_type(), message)) message.skip();
  }
}

std::string_view bytesOf(Message& message) {
  const protozero::data_view view = message.get_view();
  return {view.data(), view.size()};
}

std::string textIn(Message& message) { return asText(message.get_string()); }

/// Reads a repeated field of numbers, which may be packed or not.
template <typename Number>
bool takeNumbers(std::uint32_t key, Message& message, int field, std::vector<double>& numbers) {
  const auto addAll = [&](const auto& range) {
    for (const auto number : range) numbers.push_back(static_cast<double>(number));
    return true;
  };
  if constexpr (std::is_same_v<Number, float>) {
    if (key == nested(field)) return addAll(message.get_packed_float());
    return key == single(field) && addAll(std::array{message.get_float()});
  } else if constexpr (std::is_same_v<Number, double>) {
    if (key == nested(field)) return addAll(message.get_packed_double());
    return key == wide(field) && addAll(std::array{message.get_double()});
  } else {
    if (key == nested(field)) return addAll(message.get_packed_int64());
    return key == whole(field) && addAll(std::array{message.get_int64()});
  }
}

std::pair<std::string_view, std::string_view> entryIn(Message entry) {
  std::pair<std::string_view, std::string_view> pair;
  forEachField(entry, [&](std::uint32_t key, Message& field) {
    if (key != nested(1) && key != nested(2)) return false;
    (key == nested(1) ? pair.first : pair.second) = bytesOf(field);
    return true;
  });
  return pair;
}

float fromBits(int dataType, std::uint16_t bits) {
  return dataType == kHalf ? static_cast<float>(std::bit_cast<Half>(bits))
                           : std::bit_cast<float>(std::uint32_t{bits} << 16);
}

template <typename Element>
std::vector<float> unpacked(std::string_view bytes, int dataType) {
  std::vector<float> values(bytes.size() / sizeof(Element));
  for (std::size_t i = 0; i < values.size(); ++i) {
    Element element;
    std::memcpy(&element, &bytes[i * sizeof element], sizeof element);
    values[i] = static_cast<float>(element);
    if constexpr (std::is_same_v<Element, std::uint16_t>)
      values[i] = dataType == kUint16 ? values[i] : fromBits(dataType, element);
  }
  return values;
}

struct Encoding {
  std::size_t bytes;
  std::vector<float> (*unpack)(std::string_view, int);
};

template <typename Element>
constexpr Encoding kEncoding{sizeof(Element), unpacked<Element>};

Encoding encodingOf(int dataType) {
  switch (dataType) {
    case kFloat:
      return kEncoding<float>;
    case kDouble:
      return kEncoding<double>;
    case kInt8:
      return kEncoding<std::int8_t>;
    case kInt16:
      return kEncoding<std::int16_t>;
    case kInt32:
      return kEncoding<std::int32_t>;
    case kInt64:
      return kEncoding<std::int64_t>;
    case kUint32:
      return kEncoding<std::uint32_t>;
    case kUint64:
      return kEncoding<std::uint64_t>;
    case kUint8:
    case kBool:
      return kEncoding<std::uint8_t>;
    default:
      return kEncoding<std::uint16_t>;
  }
}

class Parser {
 public:
  explicit Parser(const ExternalData& external) : external_(external) {}

  void read(File& file) {
    std::optional<Message> graph;
    forEachField(Message(file.bytes), [&](std::uint32_t key, Message& field) {
      if (key == nested(7)) {
        graph = field.get_message();
      } else if (key == nested(8)) {
        file.opset = std::max(file.opset, standardVersionIn(field.get_message()));
      } else if (key == nested(14)) {
        const auto [name, value] = entryIn(field.get_message());
        file.metadata[asText(std::string(name))] = asText(std::string(value));
      } else if (key == nested(kBundledFile)) {
        files_.insert(entryIn(field.get_message()));
      } else {
        return false;
      }
      return true;
    });
    if (!graph || file.opset == 0) fail(ErrorKind::Model, "it is not an ONNX file, or it is cut short");
    file.body = bodyIn(*graph, 0);
    for (const auto& [location, bytes] : fetched_) {
      protozero::pbf_writer model(file.bytes);
      protozero::pbf_writer entry(model, kBundledFile);
      entry.add_string(1, location);
      entry.add_string(2, bytes);
    }
  }

 private:
  static int standardVersionIn(Message opset) {
    std::string_view domain;
    std::vector<double> version{0};
    forEachField(opset, [&](std::uint32_t key, Message& field) {
      if (key == nested(1)) domain = bytesOf(field);
      return key == nested(1) || takeNumbers<std::int64_t>(key, field, 2, version);
    });
    return domain.empty() || domain == "ai.onnx" ? static_cast<int>(std::clamp(version.back(), 0.0, 1e6)) : 0;
  }

  std::string_view externalBytes(const std::map<std::string_view, std::string_view>& entries, std::size_t count) {
    const auto entry = [&](std::string_view key) { return entries.contains(key) ? entries.at(key) : ""; };
    const std::string location(entry("location"));
    if (!files_.contains(location)) {
      const auto& [name, bytes] = *fetched_.emplace(location, external_(location)).first;
      externalBytes_ += static_cast<double>(bytes.size());
      if (externalBytes_ > 1e6 * kMaxMegabytes)
        fail(ErrorKind::Model, "its external data is past the limit of {} MB", kMaxMegabytes);
      files_.emplace(name, bytes);
    }
    std::size_t offset = 0;
    std::from_chars(entry("offset").begin(), entry("offset").end(), offset);
    const std::string_view bytes = files_.at(location);
    if (offset > bytes.size() || count > bytes.size() - offset)
      fail(ErrorKind::Model, "its external data {} is cut short", asText(location));
    return bytes.substr(offset, count);
  }

  std::pair<std::string, StoredTensor> tensorIn(Message message) {
    std::string name;
    std::vector<double> lengths;
    std::vector<double> dataTypes{0};
    std::vector<double> numbers;
    std::optional<std::string_view> raw;
    std::map<std::string_view, std::string_view> external;
    forEachField(message, [&](std::uint32_t key, Message& field) {
      if (key == nested(8)) name = textIn(field);
      if (key == nested(9)) raw = bytesOf(field);
      if (key == nested(13)) external.insert(entryIn(field.get_message()));
      return key == nested(8) || key == nested(9) || key == nested(13) ||
             takeNumbers<std::int64_t>(key, field, 1, lengths) || takeNumbers<std::int64_t>(key, field, 2, dataTypes) ||
             takeNumbers<float>(key, field, 4, numbers) || takeNumbers<std::int64_t>(key, field, 5, numbers) ||
             takeNumbers<std::int64_t>(key, field, 7, numbers) || takeNumbers<double>(key, field, 10, numbers) ||
             takeNumbers<std::int64_t>(key, field, 11, numbers);
    });
    StoredTensor tensor;
    if (lengths.size() > kMaxRank) fail(ErrorKind::Model, "the tensor '{}' has over {} axes", name, kMaxRank);
    for (const double length : lengths) tensor.shape.push_back(lengthOf(length));
    const int dataType = static_cast<int>(std::clamp(dataTypes.back(), 0.0, 1e6));
    const std::optional<ElementType> type = elementTypeOf(dataType);
    if (!type) return {name, tensor};
    tensor.type = *type;
    weights_ += volumeOf(tensor.shape);
    if (weights_ > kMaxWeights) fail(ErrorKind::Model, "it has over {} million weights", kMaxWeights / 1'000'000);
    const std::size_t count = productOf(tensor.shape);
    const Encoding encoding = encodingOf(dataType);
    if (!raw && !external.empty()) raw = externalBytes(external, count * encoding.bytes);
    if (raw ? raw->size() != count * encoding.bytes : numbers.size() != count)
      fail(ErrorKind::Model, "the tensor '{}' lacks the values for its shape, {}", name, textOf(tensor.shape));
    std::vector<float> values =
        raw ? encoding.unpack(*raw, dataType) : std::vector<float>(numbers.begin(), numbers.end());
    if (!raw && (dataType == kHalf || dataType == kBrainHalf)) {
      for (float& value : values) value = fromBits(dataType, cv::saturate_cast<std::uint16_t>(value));
    }
    tensor.values = valuesFrom(std::move(values));
    return {name, tensor};
  }

  /// The last message in that field, or an empty one.
  static Message inner(Message message, int number) {
    Message found;
    while (message.next(number, protozero::pbf_wire_type::length_delimited)) found = message.get_message();
    return found;
  }

  static TensorInfo infoIn(Message message) {
    TensorInfo info;
    const Message tensorType = inner(inner(message, 2), 1);
    while (message.next(1, protozero::pbf_wire_type::length_delimited)) info.name = textIn(message);
    forEachField(tensorType, [&](std::uint32_t key, Message& field) {
      if (key == whole(1)) info.type = elementTypeOf(field.get_int32()).value_or(ElementType::Float);
      if (key != nested(2)) return key == whole(1);
      Shape& shape = info.shape.emplace();
      for (Message axes = field.get_message(); axes.next(1, protozero::pbf_wire_type::length_delimited);) {
        Message axis = axes.get_message();
        const std::int64_t length = axis.next(1, protozero::pbf_wire_type::varint) ? axis.get_int64() : -1;
        shape.push_back(length < 0 ? -1 : lengthOf(static_cast<double>(length)));
      }
      return true;
    });
    return info;
  }

  std::pair<std::string, Attribute> attributeIn(Message message, int nesting) {
    std::string name;
    Attribute attribute;
    forEachField(message, [&](std::uint32_t key, Message& field) {
      if (key == nested(1)) name = textIn(field);
      if (key == nested(4)) attribute.text = textIn(field);
      if (key == nested(5)) attribute.tensor = tensorIn(field.get_message()).second;
      if (key == nested(6)) attribute.body = std::make_shared<Body>(bodyIn(field.get_message(), nesting + 1));
      return key == nested(1) || key == nested(4) || key == nested(5) || key == nested(6) ||
             takeNumbers<float>(key, field, 2, attribute.numbers) ||
             takeNumbers<std::int64_t>(key, field, 3, attribute.numbers) ||
             takeNumbers<float>(key, field, 7, attribute.numbers) ||
             takeNumbers<std::int64_t>(key, field, 8, attribute.numbers);
    });
    return {name, attribute};
  }

  Step stepIn(Message message, int nesting) {
    if (++steps_ > Graph::kMaxNodes) fail(ErrorKind::Model, "it has over {} nodes", Graph::kMaxNodes);
    Step step;
    std::string domain;
    forEachField(message, [&](std::uint32_t key, Message& field) {
      if (key == nested(1)) step.inputs.push_back(textIn(field));
      if (key == nested(2)) step.outputs.push_back(textIn(field));
      if (key == nested(4)) step.op = textIn(field);
      if (key == nested(5)) step.attributes.insert(attributeIn(field.get_message(), nesting));
      if (key == nested(7)) domain = textIn(field);
      return key == nested(1) || key == nested(2) || key == nested(4) || key == nested(5) || key == nested(7);
    });
    if (!domain.empty() && domain != "ai.onnx") step.op = domain + '.' + step.op;
    return step;
  }

  Body bodyIn(Message message, int nesting) {
    if (nesting > kMaxNesting) fail(ErrorKind::Model, "its branches are nested over {} deep", kMaxNesting);
    Body body;
    forEachField(message, [&](std::uint32_t key, Message& field) {
      if (key == nested(1)) body.steps.push_back(std::make_shared<Step>(stepIn(field.get_message(), nesting)));
      if (key == nested(5)) body.initializers.insert(tensorIn(field.get_message()));
      if (key == nested(11)) body.inputs.push_back(infoIn(field.get_message()));
      if (key == nested(12)) body.outputs.push_back(infoIn(field.get_message()));
      return key == nested(1) || key == nested(5) || key == nested(11) || key == nested(12);
    });
    // Older exporters list the weights among the inputs too.
    std::erase_if(body.inputs, [&](const TensorInfo& input) { return body.initializers.contains(input.name); });
    return body;
  }

  const ExternalData& external_;
  std::map<std::string, std::string> fetched_;
  std::map<std::string_view, std::string_view> files_;
  double externalBytes_ = 0;
  double weights_ = 0;
  int steps_ = 0;
};

}  // namespace

std::optional<ElementType> elementTypeOf(int dataType) {
  if (dataType == kFloat || dataType == kHalf || dataType == kDouble || dataType == kBrainHalf)
    return ElementType::Float;
  if (dataType == kBool) return ElementType::Bool;
  if (dataType > kFloat && dataType <= kUint64 && dataType != kString) return ElementType::Integer;
  return {};
}

std::shared_ptr<const File> parse(std::string bytes, const ExternalData& external) {
  if (bytes.starts_with("version https://git-lfs"))
    fail(ErrorKind::Model, "it is only Git LFS's pointer to the model; fetch the file itself with `git lfs pull`");
  if (bytes.starts_with("PK\x03\x04"))
    fail(ErrorKind::Model, "it is an archive, such as PyTorch's or Keras's own file; export the model to ONNX");
  const auto file = std::make_shared<File>();
  file->bytes = std::move(bytes);
  try {
    Parser(external).read(*file);
  } catch (const protozero::exception&) {
    fail(ErrorKind::Model, "it is not an ONNX file, or it is damaged or cut short");
  }
  return file;
}

}  // namespace fragsight::nn::onnx
