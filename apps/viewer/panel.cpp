#include "apps/viewer/panel.hpp"

#include <fmt/format.h>
#include <imgui.h>

#include <cmath>

namespace fragsight::viewer {
namespace {

using Mode = DisplayStyle::Mode;

constexpr ImGuiWindowFlags kFixed = ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove;

constexpr std::array<std::array<const char*, 2>, 21> kKeys{{
    {"Space", "Play or pause"},
    {"Left, Right", "Step a frame; with Shift, five seconds"},
    {"Home, End", "The first frame, the last"},
    {"Page Up, Page Down", "The previous file, the next"},
    {"[  ]", "Lower or raise the threshold"},
    {"E", "The other executor"},
    {"I, Shift+I", "Inspect the next texture, the previous"},
    {"P, Shift+P", "Its next plane, the previous"},
    {"C", "The next colour map"},
    {"Wheel, +, -", "Zoom"},
    {"0, 9", "Fit the window, show at 100%"},
    {"Drag", "Pan; in track, or with Shift, track what is in the box"},
    {"D, L, Z", "Identities; draw a line to count at, or a zone"},
    {"Right click", "Stop tracking that object"},
    {"Backspace", "Stop tracking the last object, or remove a line or zone"},
    {"B", "Before and after, with a divider to drag"},
    {"O, Tab, F", "Overlays, the panel, full screen"},
    {"S, R", "Save a screenshot, start or stop recording"},
    {"Drop a file", "A video, images, a folder, a model or a shader"},
    {"H, ?, F1", "This list"},
    {"Esc, Q", "Back to the picture, quit"},
}};

void text(const std::string& words) { ImGui::TextUnformatted(words.c_str()); }

void note(const std::string& words) {
  ImGui::PushTextWrapPos();
  ImGui::TextDisabled("%s", words.c_str());
  ImGui::PopTextWrapPos();
}

void heading(const char* title) {
  ImGui::Spacing();
  ImGui::Separator();
  ImGui::TextDisabled("%s", title);
}

void hint(const std::string& words) {
  if (!words.empty() && ImGui::IsItemHovered() && !ImGui::IsItemActive()) ImGui::SetTooltip("%s", words.c_str());
}

void figure(const std::string& name, const std::string& value) {
  text(name);
  ImGui::SameLine(ImGui::GetWindowContentRegionMax().x - ImGui::CalcTextSize(value.c_str()).x);
  text(value);
}

bool toggle(const char* label, bool on, float width, ImU32 colour = ImGui::GetColorU32(ImGuiCol_ButtonActive)) {
  if (on) ImGui::PushStyleColor(ImGuiCol_Button, colour);
  if (on) ImGui::PushStyleColor(ImGuiCol_ButtonHovered, colour);
  const bool pressed = ImGui::Button(label, {width, 0});
  ImGui::PopStyleColor(on ? 2 : 0);
  return pressed;
}

/// The width of each of so many buttons in a row.
float shareOfRow(int count) {
  return std::floor((ImGui::GetContentRegionAvail().x + ImGui::GetStyle().ItemSpacing.x) / count -
                    ImGui::GetStyle().ItemSpacing.x);
}

/// The index of the entry that is picked, if one is.
std::optional<int> pick(const char* label, const std::string& current, const std::vector<std::string>& entries) {
  std::optional<int> picked;
  if (!ImGui::BeginCombo(label, current.c_str(), ImGuiComboFlags_HeightLarge)) return picked;
  for (int index = 0; index < std::ssize(entries); ++index) {
    if (ImGui::Selectable(entries[index].c_str(), entries[index] == current)) picked = index;
  }
  ImGui::EndCombo();
  return picked;
}

void drawLegend(ColourMap map) {
  const cv::Mat4b colours = coloursOf(map);
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 size(ImGui::CalcItemWidth(), ImGui::GetFontSize() / 2);
  for (int i = 0; i < colours.cols; ++i) {
    const cv::Vec4b& colour = colours(i);
    ImGui::GetWindowDrawList()->AddRectFilled({corner.x + size.x * i / colours.cols, corner.y},
                                              {corner.x + size.x * (i + 1) / colours.cols, corner.y + size.y},
                                              IM_COL32(colour[0], colour[1], colour[2], 255));
  }
  ImGui::Dummy(size);
}

void drawKeys(const cv::Rect2f& pictureArea) {
  ImGui::SetNextWindowPos({pictureArea.width / 2, pictureArea.height / 2}, ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 2 * ImGui::GetStyle().FrameRounding);
  ImGui::Begin("keys", nullptr, kFixed | ImGuiWindowFlags_AlwaysAutoResize);
  const auto row = [](const std::string& keys, const std::string& effect) {
    ImGui::TextColored(ImGui::GetStyleColorVec4(ImGuiCol_CheckMark), "%s", keys.c_str());
    ImGui::SameLine(9 * ImGui::GetFontSize());
    text(effect);
  };
  std::string names;
  for (int i = 0; i < pipelineKeyCount(); ++i) names += (i == 0 ? "" : ", ") + commands()[i]->name;
  row(fmt::format("1 to {}", pipelineKeyCount()), names);
  for (const auto& [keys, effect] : kKeys) row(keys, effect);
  ImGui::End();
  ImGui::PopStyleVar();
}

void beginAt(const char* name, const cv::Rect2f& place, ImGuiWindowFlags flags = 0) {
  ImGui::SetNextWindowPos({place.x, place.y});
  ImGui::SetNextWindowSize({place.width, place.height});
  ImGui::Begin(name, nullptr, kFixed | ImGuiWindowFlags_NoBringToFrontOnFocus | flags);
}

/// Requires a result. A lost object does not count.
std::size_t countFound(const Session& session) {
  if (tracksObjects(session.spec())) return std::ranges::count(session.tracks(), TrackState::Tracking, &Track::state);
  return session.spec().schema.records(*session.result(), Schema::Purpose::Program).size();
}

}  // namespace

bool Panel::busy() { return ImGui::GetIO().WantTextInput || ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup); }

cv::Rect2f Panel::pictureArea(cv::Size window, float scale) const {
  if (switches_->panel) window -= cv::Size(cvRound(290 * scale), cvRound(44 * scale));
  return cv::Rect(0, 0, std::max(window.width, 1), std::max(window.height, 1));
}

void Panel::draw(cv::Size window, float scale) {
  const cv::Rect2f area = pictureArea(window, scale);
  if (switches_->help) drawKeys(area);
  if (!switches_->panel) return;
  beginAt("panel", cv::Rect2f(area.width, 0, window.width - area.width, window.height));
  ImGui::PushItemWidth(-88 * scale);
  drawPipeline();
  drawInspector();
  if (following::givesDetections(session_->spec())) drawCounting();
  if (session_->feed().live()) drawCamera();
  drawTimes();
  ImGui::End();
  beginAt("transport", cv::Rect2f(0, area.height, area.width, window.height - area.height),
          ImGuiWindowFlags_NoScrollbar);
  drawTransport();
  ImGui::End();
}

void Panel::drawPipeline() {
  const float quarter = shareOfRow(4);
  for (int index = 0; const Spec* spec : commands()) {
    if (index++ % 4 != 0) ImGui::SameLine();
    if (toggle(spec->name.c_str(), spec->name == session_->spec().command(), quarter)) session_->select(*spec);
  }
  ImGui::Spacing();
  const bool fragment = session_->pipeline().executor() == Executor::Fragment;
  if (const auto index = pick("executor", fragment ? "fragment" : "compute", {"fragment", "compute"}))
    session_->setExecutor(index == 0 ? Executor::Fragment : Executor::Compute);
  std::vector<Control> controls = session_->controls();
  std::ranges::stable_partition(controls, &Control::live);
  for (int index = 0; const Control& control : controls) drawControl(control, index++);
  const float third = shareOfRow(3);
  ImGui::Spacing();
  if (ImGui::Button("Screenshot", {third, 0})) switches_->screenshot = true;
  ImGui::SameLine();
  const bool recording = session_->recording();
  if (toggle(recording ? "Stop###record" : "Record###record", recording, third, IM_COL32(190, 44, 50, 255)))
    session_->record(!recording);
  ImGui::SameLine();
  if (toggle("Keys (H)", switches_->help, third)) switches_->help = !switches_->help;
}

void Panel::drawCounting() {
  heading("COUNTING");
  const float third = shareOfRow(3);
  if (toggle("Ids (D)", session_->counting().enabled(), third)) session_->toggleIds();
  for (const auto& [label, kind] : {std::pair("Line (L)", Sketch::Line), std::pair("Zone (Z)", Sketch::Zone)}) {
    ImGui::SameLine();
    if (toggle(label, switches_->sketching == kind, third) && switches_->sketching == Sketch::Nothing)
      switches_->sketching = kind;
  }
  if (!session_->counting().counts()) return;
  const std::string flags = following::flagsFor(session_->counting());
  note(flags);
  if (ImGui::Button("Copy the flags")) ImGui::SetClipboardText(flags.c_str());
}

void Panel::drawControl(const Control& control, int index) {
  ImGui::PushID(index);
  double value = held_ && held_->first == index ? held_->second : control.value;
  std::string name = control.name;
  // A parameter keeps the name that it has in the user's file.
  if (session_->spec().find(name) != nullptr) std::ranges::replace(name, '_', ' ');
  const char* label = name.c_str();
  const auto [lowest, highest] = control.range;
  const bool whole = takesWholeNumbers(control);
  const char* format = whole ? "%.0f" : "%.3f";
  bool changed = false;
  if (bool on = value != 0; control.type == Option::Type::Bool) {
    changed = ImGui::Checkbox(label, &on);
    value = on ? 1 : 0;
  } else if (highest - lowest > 1e7) {
    const auto speed = static_cast<float>(std::max(std::abs(value) / 200, whole ? 0.1 : 0.002));
    changed = ImGui::DragScalar(label, ImGuiDataType_Double, &value, speed, &lowest, &highest, format);
  } else {
    changed = ImGui::SliderScalar(label, ImGuiDataType_Double, &value, &lowest, &highest, format,
                                  control.live ? ImGuiSliderFlags_None : ImGuiSliderFlags_Logarithmic);
  }
  hint(control.help);
  if (changed) held_ = {index, value};
  const bool waits = ImGui::IsItemActive() && (!control.live || ImGui::GetIO().WantTextInput);
  if (held_ && held_->first == index && !waits) {
    session_->adjust(control, held_->second);
    held_.reset();
  }
  ImGui::PopID();
}

void Panel::drawInspector() {
  heading("INSPECTOR");
  const auto label = [](const std::string& name) { return name.empty() ? "the picture" : name.c_str(); };
  if (ImGui::BeginCombo("show", label(inspector_->name), ImGuiComboFlags_HeightLarge)) {
    for (const std::string& name : inspectable(*session_)) {
      if (ImGui::Selectable(label(name), name == inspector_->name)) inspector_->choose(name);
    }
    ImGui::EndCombo();
  }
  if (inspector_->name.empty()) {
    ImGui::Checkbox("overlays", &switches_->overlays);
    if (session_->spec().source) {
      ImGui::SameLine();
      ImGui::Checkbox("before and after", &switches_->split);
    }
  } else if (inspector_->layout) {
    drawStyle(*inspector_->layout);
  }
}

void Panel::drawStyle(const TextureLayout& layout) {
  DisplayStyle& style = inspector_->style;
  note(fmt::format("{}x{}. {}", layout.size.width, layout.size.height, layout.note));
  if (bool together = style.mode != Mode::Plane;
      (layout.strokes || layout.colours) && ImGui::Checkbox(layout.strokes ? "as strokes" : "in colour", &together)) {
    const Mode joint = layout.strokes ? Mode::Strokes : Mode::Colours;
    style.mode = together ? joint : Mode::Plane;
  }
  if (style.mode == Mode::Plane && layout.planes > 1)
    ImGui::SliderInt("plane", &style.plane, 0, layout.planes - 1, "%d", ImGuiSliderFlags_AlwaysClamp);
  if (style.mode != Mode::Colours) {
    if (const auto index = pick("colours", kColourMapNames[static_cast<int>(style.map)],
                                {kColourMapNames.begin(), kColourMapNames.end()}))
      style.map = static_cast<ColourMap>(*index);
    drawLegend(style.map);
  }
  const float speed = std::max(std::abs(style.range[1] - style.range[0]) / 200, 1e-4F);
  if (ImGui::DragFloat2("##range", style.range.val, speed, 0, 0, "%.4g", ImGuiSliderFlags_NoRoundToFormat))
    inspector_->automaticRange = false;
  ImGui::SameLine(0, ImGui::GetStyle().ItemInnerSpacing.x);
  ImGui::Checkbox("auto", &inspector_->automaticRange);
}

void Panel::drawCamera() {
  heading("CAMERA");
  const auto label = [](cv::Size size) { return fmt::format("{}x{}", size.width, size.height); };
  const std::vector<cv::Size> sizes{{320, 240}, {640, 480}, {1280, 720}, {1920, 1080}, {3840, 2160}};
  std::vector<std::string> labels(sizes.size());
  std::ranges::transform(sizes, labels.begin(), label);
  if (const auto index = pick("size", label(session_->captured().image.size()), labels))
    session_->feed().ask(sizes[*index], 0);
  const std::vector<std::string> rates{"10", "15", "24", "30", "60", "120"};
  if (const auto index = pick("rate", fmt::format("{:.0f}", session_->captured().framesPerSecond), rates))
    session_->feed().ask({}, std::stod(rates[*index]));
}

void Panel::drawTimes() {
  heading("TIMES");
  const Timings& timings = session_->timings();
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 2});
  if (session_->playing()) {
    figure("frames a second", fmt::format("{:.1f}", timings.framesPerSecond()));
    figure("capture to display", fmt::format("{:.1f} ms", timings.quantile(&Timings::Entry::delay, 0.5, 15)));
  }
  if (session_->feed().live()) figure("frames skipped", std::to_string(session_->feed().skipped()));
  if (session_->result() && session_->spec().schema.layout != Schema::Layout::Single)
    figure("found", std::to_string(countFound(*session_)));
  double total = 0;
  for (const PassTime& time : session_->passTimes()) total += time.milliseconds;
  figure(session_->firstRun() ? "all passes, with compiling" : "all passes", fmt::format("{:.2f} ms", total));
  ImGui::Spacing();
  for (const auto& [name, milliseconds] : session_->passTimes()) {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const auto length = static_cast<float>(ImGui::GetContentRegionAvail().x * milliseconds / std::max(total, 1e-9));
    ImGui::GetWindowDrawList()->AddRectFilled(corner, {corner.x + length, corner.y + ImGui::GetFontSize()},
                                              ImGui::GetColorU32(ImGuiCol_Header, 0.45F));
    figure(" " + name, fmt::format("{:.2f}", milliseconds));
  }
  ImGui::PopStyleVar();
  ImGui::Spacing();
  note(fmt::format("{}, {:.0f} MB", session_->context().info().name,
                   static_cast<double>(session_->context().allocatedBytes()) / 1e6));
}

void Panel::drawTransport() {
  Feed& feed = session_->feed();
  const Timeline timeline = feed.timeline();
  const bool hasFrames = feed.live() || timeline.length != 1;
  if (hasFrames || session_->showsAnimation()) {
    if (ImGui::Button(session_->playing() ? "Pause###play" : "Play###play", {3.2F * ImGui::GetFontSize(), 0}))
      session_->togglePlaying();
    ImGui::SameLine();
  }
  if (hasFrames) {
    ImGui::BeginDisabled(feed.live());
    if (ImGui::ArrowButton("back", ImGuiDir_Left)) feed.step(false);
    ImGui::EndDisabled();
    ImGui::SameLine();
    if (ImGui::ArrowButton("on", ImGuiDir_Right)) feed.step(true);
    ImGui::SameLine();
  }
  const CapturedFrame& captured = session_->captured();
  const std::string name = captured.image.empty()
                               ? captured.name
                               : fmt::format("{}   {}x{}", captured.name, captured.image.cols, captured.image.rows);
  if (timeline.length > 1) {
    int number = timeline.position + 1;
    const float room = ImGui::GetContentRegionAvail().x;
    // The slider must not change its length under the cursor, as it would with each file's name.
    ImGui::SetNextItemWidth(std::max(room / 2, room - 14 * ImGui::GetFontSize()));
    if (ImGui::SliderInt("##seek", &number, 1, timeline.length,
                         fmt::format("{} %d of {}", timeline.unit, timeline.length).c_str()))
      feed.seek(number - 1);
    ImGui::SameLine();
  }
  ImGui::AlignTextToFramePadding();
  ImGui::TextDisabled("%s", name.c_str());
}

}  // namespace fragsight::viewer
