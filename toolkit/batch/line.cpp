#include "toolkit/batch/line.hpp"

#include <nlohmann/json.hpp>
#include <span>

#include "toolkit/following/summary.hpp"

namespace fragsight::batch {
namespace {

void roundValue(Value& value, int decimals) {
  const double scale = std::pow(10.0, decimals);
  const auto round = [scale](double& number) { number = std::round(number * scale) / scale; };
  if (auto* number = std::get_if<double>(&value)) round(*number);
  if (auto* numbers = std::get_if<Numbers>(&value)) std::ranges::for_each(*numbers, round);
  if (auto* named = std::get_if<NamedNumbers>(&value))
    std::ranges::for_each(*named, round, &NamedNumbers::value_type::second);
}

void roundRecord(Record& record, const Schema& schema) {
  for (std::size_t i = 0; i < record.size(); ++i) {
    if (const std::optional<int> decimals = schema.fields[i].decimals) roundValue(record[i], *decimals);
  }
}

void addFields(Json& json, const Record& record, const Schema& schema);

/// It has the fields that its own command's lines have.
Json stageAsJson(const StageValue& stage) {
  if (!stage.result) return Json::parse(stage.json);
  Json items = Json::array();
  for (Record& record : stage.schema->records(*stage.result, Schema::Purpose::File)) {
    roundRecord(record, *stage.schema);
    addFields(items.emplace_back(Json::object()), record, *stage.schema);
  }
  return stage.schema->layout == Schema::Layout::Single ? items.front() : items;
}

struct ToJson {
  Json operator()(std::monostate /*empty*/) const { return nullptr; }
  Json operator()(const auto& value) const { return value; }

  Json operator()(const NamedNumbers& numbers) const {
    Json json = Json::object();
    for (const auto& [name, number] : numbers) json[name] = number;
    return json;
  }

  Json operator()(const StageValues& stages) const {
    Json json = Json::object();
    for (const StageValue& stage : stages) json[stage.name] = stageAsJson(stage);
    return json;
  }

  Json operator()(const TextureValues& textures) const {
    Json json = Json::object();
    for (const TextureValue& texture : textures) {
      Json& entry =
          json[texture.name] = {{"width", texture.size.width}, {"height", texture.size.height}, {"mean", texture.mean}};
      for (const auto& [type, file] : texture.files) entry[type] = file;
    }
    return json;
  }
};

Json rowsAsJson(const Numbers& numbers, std::size_t length) {
  Json rows = Json::array();
  for (auto rest = std::span(numbers); !rest.empty(); rest = rest.subspan(length)) rows.push_back(rest.first(length));
  return rows;
}

void addFields(Json& json, const Record& record, const Schema& schema) {
  for (std::size_t i = 0; i < record.size(); ++i) {
    const Field& field = schema.fields[i];
    if (!field.written || (field.optional && isEmpty(record[i]))) continue;
    json[field.name] = field.type == Field::Type::Rows ? rowsAsJson(std::get<Numbers>(record[i]), field.rowLength)
                                                       : std::visit(ToJson(), record[i]);
  }
}

/// JSON holds a number that is not finite as null.
double numberFromJson(const Json& json) { return json.is_null() ? std::nan("") : json.get<double>(); }

Numbers numbersFromJson(const Json& json) {
  Numbers numbers(json.size());
  std::ranges::transform(json, numbers.begin(), numberFromJson);
  return numbers;
}

StageValues stagesFromJson(const Json& json) {
  StageValues stages;
  stages.reserve(json.size());
  for (const auto& [name, items] : json.items())
    stages.push_back({.name = name, .count = items.is_array() ? items.size() : 1, .json = jsonText(items)});
  return stages;
}

Value valueFromJson(const Json& json, Field::Type type) {
  using enum Field::Type;
  if (json.is_null()) return {};
  if (type == Bool) return json.get<bool>();
  if (type == Integer) return json.get<std::int64_t>();
  if (type == Number) return json.get<double>();
  if (type == Text) return json.get<std::string>();
  if (type == NamedNumbers) {
    fragsight::NamedNumbers numbers;
    for (const auto& [name, number] : json.items()) numbers.emplace_back(name, numberFromJson(number));
    return numbers;
  }
  if (type == Rows) {
    Numbers numbers;
    for (const Json& row : json) std::ranges::copy(numbersFromJson(row), std::back_inserter(numbers));
    return numbers;
  }
  if (type == Stages) return stagesFromJson(json);
  if (type != Textures) return numbersFromJson(json);
  TextureValues textures;
  for (const auto& [name, entry] : json.items())
    textures.push_back(
        {.name = name, .size = {entry.at("width"), entry.at("height")}, .mean = numbersFromJson(entry.at("mean"))});
  return textures;
}

Record recordFromJson(const Json& json, const Schema& schema) {
  Record record;
  for (const Field& field : schema.fields) record.push_back(valueFromJson(json.value(field.name, Json()), field.type));
  return record;
}

}  // namespace

std::vector<Line> linesOf(const Line& frame, std::vector<Record> records, const Schema& schema) {
  for (Record& record : records) roundRecord(record, schema);
  if (schema.layout == Schema::Layout::Detections) {
    std::vector lines(1, frame);
    lines[0].records = std::move(records);
    return lines;
  }
  std::vector lines(records.size(), frame);
  for (std::size_t i = 0; i < records.size(); ++i) lines[i].records.push_back(std::move(records[i]));
  return lines;
}

Json toJson(const Line& line, const Schema& schema) {
  Json json{{"source", line.source}};
  if (line.error.empty()) {
    json.update({{"frame", line.frame}, {"width", line.size.width}, {"height", line.size.height}});
  } else {
    json["error"] = line.error;
  }
  if (line.time) json["time"] = *line.time;
  if (line.dropped) json["dropped"] = *line.dropped;
  if (!line.error.empty()) return json;
  if (schema.layout != Schema::Layout::Detections) {
    addFields(json, line.records.front(), schema);
    return json;
  }
  Json& detections = json["detections"] = Json::array();
  for (const Record& record : line.records) addFields(detections.emplace_back(Json::object()), record, schema);
  if (!line.className.empty()) json["class"] = line.className;
  if (line.events) json["events"] = eventsAsJson(*line.events);
  return json;
}

Json eventsAsJson(std::span<const Event> events) {
  Json json = Json::array();
  for (const Event& event : events) json.push_back(following::toJson(event));
  return json;
}

Line lineFromJson(const Json& json, const Schema& schema) {
  Line line{json.at("source"), json.value("error", "")};
  if (json.contains("time")) line.time = json["time"].get<double>();
  if (json.contains("error")) return line;
  line.frame = json.at("frame");
  line.size = {json.at("width"), json.at("height")};
  const bool listed = schema.layout == Schema::Layout::Detections;
  for (const Json& item : listed ? json.at("detections") : Json::array({json}))
    line.records.push_back(recordFromJson(item, schema));
  if (json.contains("events"))
    std::ranges::transform(json["events"], std::back_inserter(line.events.emplace()), following::eventFromJson);
  return line;
}

std::string jsonText(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace fragsight::batch
