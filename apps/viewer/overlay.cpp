#include "apps/viewer/overlay.hpp"

#include <fmt/format.h>
#include <imgui.h>

#include <cmath>
#include <span>

namespace fragsight::viewer {
namespace {

constexpr ImU32 kPlate = IM_COL32(16, 18, 22, 220);
constexpr ImU32 kText = IM_COL32(235, 238, 242, 255);

ImDrawList& canvas() { return *ImGui::GetBackgroundDrawList(); }
ImVec2 at(cv::Point2f point) { return {point.x, point.y}; }
ImVec2 snapped(cv::Point2f point) { return {std::round(point.x), std::round(point.y)}; }

ImU32 packed(const cv::Scalar& bgr, double opacity = 1) {
  const cv::Vec4b bytes(cv::Scalar(bgr[2], bgr[1], bgr[0], 255 * opacity));
  return IM_COL32(bytes[0], bytes[1], bytes[2], bytes[3]);
}

cv::Point2f sizeOf(const std::string& text, float wrap = -1) {
  const ImVec2 size = ImGui::CalcTextSize(text.c_str(), nullptr, false, wrap);
  return {size.x, size.y};
}

}  // namespace

Overlay::Overlay(const Viewport& viewport, float scale) : viewport_(&viewport), scale_(scale) {
  canvas().PushClipRect(at(viewport.area().tl()), at(viewport.area().br()));
}

Overlay::~Overlay() { canvas().PopClipRect(); }

void Overlay::drawShape(const Polyline& line) const {
  // A dark edge keeps the line visible on any picture.
  for (const bool edge : {true, false}) {
    for (const cv::Point2f point : line.points) canvas().PathLineTo(snapped(viewport_->toScreen(point)));
    canvas().PathStroke(edge ? packed({}, 0.35 * line.opacity) : packed(line.colour, line.opacity),
                        line.closed ? ImDrawFlags_Closed : ImDrawFlags_None,
                        std::round((line.thickness + (edge ? 2.0F : 0.0F)) * scale_));
  }
}

void Overlay::drawShape(const Dot& dot) const {
  const ImVec2 centre = at(viewport_->toScreen(dot.centre));
  const float radius = dot.radius + 0.5F;  // Dear ImGui fades the last half pixel.
  canvas().AddCircleFilled(centre, (radius + 1) * scale_, packed({}, 0.5));
  canvas().AddCircleFilled(centre, radius * scale_, packed(dot.colour));
}

void Overlay::drawShape(const Label& label) const {
  std::string text = label.text + label.detail;
  if (!label.detail.empty() && sizeOf(text).x > label.room * viewport_->zoom()) text = label.text;
  const cv::Point2f padding(4 * scale_, 0);
  const cv::Point2f size = sizeOf(text) + 2 * padding;
  const cv::Rect2f& area = viewport_->area();
  cv::Point2f corner = viewport_->toScreen(label.anchor) - cv::Point2f(scale_, size.y);
  if (corner.x < area.br().x) corner.x = std::min(corner.x, area.br().x - size.x);
  if (corner.y > -2 * size.y) corner.y = std::max(corner.y, 0.0F);
  canvas().AddRectFilled(snapped(corner), snapped(corner + size), packed(label.colour), 3 * scale_,
                         ImDrawFlags_RoundCornersTop);
  canvas().AddText(snapped(corner + padding), IM_COL32_BLACK, text.c_str());
}

void Overlay::drawShape(const Ranking& ranking) const {
  const std::span entries(ranking.entries.data(), std::min<std::size_t>(ranking.entries.size(), 8));
  float names = 0;
  for (const auto& [name, score] : entries) names = std::max(names, sizeOf(name).x);
  const float gap = 10 * scale_;
  const float row = ImGui::GetFontSize() + 2 * scale_;
  const float bars = 90 * scale_;
  const cv::Point2f size(names + bars + sizeOf("-0.00").x + 4 * gap, row * static_cast<float>(entries.size()) + gap);
  canvas().AddRectFilled({gap, gap}, at(cv::Point2f(gap, gap) + size), kPlate, 6 * scale_);
  cv::Point2f pen(2 * gap, 1.6F * gap);
  for (ImU32 colour = packed(kGreen); const auto& [name, score] : entries) {
    const cv::Point2f bar = pen + cv::Point2f(names + gap, 0.3F * row);
    const float length = bars * static_cast<float>(std::clamp((score + 2) / 4, 0.02, 1.0));
    const std::string number = fmt::format("{:.2f}", score);
    canvas().AddText(snapped(pen), colour, name.c_str());
    canvas().AddRectFilled(snapped(bar), snapped(bar + cv::Point2f(length, 0.36F * row)), colour, 2 * scale_);
    canvas().AddText(snapped({size.x - sizeOf(number).x, pen.y}), colour, number.c_str());
    pen.y += row;
    colour = packed(cv::Scalar::all(190));
  }
}

void Overlay::draw(const Drawing& drawing) const {
  // A low threshold gives more objects than can be seen. The best come last, and each starts with its outline.
  constexpr int kMaxOutlines = 1000;
  auto first = drawing.end();
  for (int outlines = 0; first != drawing.begin() && outlines < kMaxOutlines;) {
    --first;
    if (const auto* line = std::get_if<Polyline>(&*first); line != nullptr && line->closed) ++outlines;
  }
  for (const Shape& shape : std::span(first, drawing.end()))
    std::visit([this](const auto& one) { drawShape(one); }, shape);
}

void Overlay::drawSelection(const cv::Rect2f& box) const {
  canvas().AddRectFilled(at(viewport_->toScreen(box.tl())), at(viewport_->toScreen(box.br())),
                         IM_COL32(255, 255, 255, 40));
  const Quad corners = quadOf(box);
  drawShape(Polyline{{corners.begin(), corners.end()}, cv::Scalar::all(255)});
}

void Overlay::drawMessage(const std::string& text, cv::Point2f place, Tone tone) {
  const cv::Point2f padding = cv::Point2f(10, 5) * scale_;
  const float margin = 10 * scale_;
  const cv::Size2f room = viewport_->area().size() - cv::Size2f(2 * margin, 2 * margin);
  const float wrap = std::max(room.width - 2 * padding.x, 1.0F);
  const cv::Point2f size = sizeOf(text, wrap) + 2 * padding;
  const cv::Point2f corner(margin + place.x * (room.width - size.x), margin + place.y * (room.height - size.y - pile_));
  canvas().AddRectFilled(snapped(corner), snapped(corner + size),
                         tone == Tone::Bad ? IM_COL32(140, 28, 34, 255) : kPlate, 6 * scale_);
  canvas().AddText(nullptr, 0, snapped(corner + padding), kText, text.c_str(), nullptr, wrap);
  if (place.y == 1) pile_ += size.y + margin / 2;
}

}  // namespace fragsight::viewer
