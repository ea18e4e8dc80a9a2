#include "apps/viewer/overlay.hpp"

#include <fmt/core.h>
#include <imgui.h>

#include <cmath>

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

Quad cornersOf(const cv::Rect2f& box) { return {box.tl(), {box.br().x, box.y}, box.br(), {box.x, box.br().y}}; }

}  // namespace

Overlay::Overlay(const Viewport& viewport, float scale) : viewport_(&viewport), scale_(scale) {
  canvas().PushClipRect(at(viewport.area().tl()), at(viewport.area().br()));
}

Overlay::~Overlay() { canvas().PopClipRect(); }

void Overlay::drawPath(std::span<const cv::Point2f> points, const media::Ink& ink, float thickness, bool closed) const {
  // A dark edge keeps the line visible on any picture.
  for (const bool edge : {true, false}) {
    for (const cv::Point2f point : points) canvas().PathLineTo(snapped(viewport_->toScreen(point)));
    canvas().PathStroke(edge ? packed({}, 0.35 * ink.opacity) : packed(ink.colour, ink.opacity),
                        closed ? ImDrawFlags_Closed : ImDrawFlags_None,
                        std::round((thickness + (edge ? 2.0F : 0.0F)) * scale_));
  }
}

void Overlay::drawTag(const std::string& label, cv::Point2f anchor, const cv::Scalar& colour) const {
  const cv::Point2f padding(4 * scale_, 0);
  const cv::Point2f size = sizeOf(label) + 2 * padding;
  const cv::Rect2f& area = viewport_->area();
  cv::Point2f corner = viewport_->toScreen(anchor) - cv::Point2f(scale_, size.y);
  if (corner.x < area.br().x) corner.x = std::min(corner.x, area.br().x - size.x);
  if (corner.y > -2 * size.y) corner.y = std::max(corner.y, 0.0F);
  canvas().AddRectFilled(snapped(corner), snapped(corner + size), packed(colour), 3 * scale_,
                         ImDrawFlags_RoundCornersTop);
  canvas().AddText(snapped(corner + padding), IM_COL32_BLACK, label.c_str());
}

void Overlay::drawBox(const cv::Rect2f& box, const std::string& label) const {
  drawPath(cornersOf(box), {media::kGreen}, 2, true);
  drawTag(label, box.tl(), media::kGreen);
}

void Overlay::drawFace(const Face& face, bool alone) const {
  std::string label = fmt::format("{:.2f}", face.score);
  std::string pose = fmt::format("   yaw {}°  roll {}°", cvRound(face.yaw), cvRound(face.roll));
  if (face.pitch) pose += fmt::format("  pitch {}°", cvRound(*face.pitch));
  if (alone || sizeOf(label + pose).x < 1.6F * face.box.width * viewport_->zoom()) label += pose;
  drawBox(face.box, label);
  const auto [centre, left, crown, ahead] = media::axesOf(face);
  drawPath(std::array{centre, left}, {media::kRed}, 2, false);
  drawPath(std::array{centre, crown}, {media::kGreen}, 2, false);
  drawPath(std::array{centre, ahead}, {media::kYellow}, 2, false);
  canvas().AddCircleFilled(at(viewport_->toScreen(ahead)), 3.5F * scale_, packed(media::kYellow));
}

void Overlay::drawTrack(const Track& track) const {
  const cv::Point2f toCorner(0.5F, 0.5F);  // The tracker counts from the first pixel's centre.
  const bool lost = track.state == TrackState::Lost;
  const cv::Scalar colour = media::colourOf(track);
  const auto dot = [&](cv::Point2f point, float radius) {
    const ImVec2 centre = at(viewport_->toScreen(point + toCorner));
    canvas().AddCircleFilled(centre, (radius + 1) * scale_, packed({}, 0.5));
    canvas().AddCircleFilled(centre, radius * scale_, packed(colour));
  };
  Quad quad = track.quad;
  for (cv::Point2f& corner : quad) corner += toCorner;
  drawPath(quad, {colour}, lost ? 1 : 2, true);
  if (!lost) dot(track.quad[0], 4.5F);
  for (const cv::Point2f keypoint : track.keypoints) dot(keypoint, 2.5F);
  drawTag(media::labelOf(track), *std::ranges::min_element(quad, {}, [](cv::Point2f p) { return p.y + p.x / 8; }),
          colour);
}

void Overlay::drawScene(const Scene& scene, const std::vector<std::string>& categories) const {
  std::vector<int> order = media::bestFirst(scene);
  order.resize(std::min<std::size_t>(order.size(), 8));
  float names = 0;
  for (const int category : order) names = std::max(names, sizeOf(categories[category]).x);
  const float gap = 10 * scale_;
  const float row = ImGui::GetFontSize() + 2 * scale_;
  const float bars = 90 * scale_;
  const cv::Point2f size(names + bars + sizeOf("-0.00").x + 4 * gap, row * static_cast<float>(order.size()) + gap);
  canvas().AddRectFilled({gap, gap}, at(cv::Point2f(gap, gap) + size), kPlate, 6 * scale_);
  for (cv::Point2f pen(2 * gap, 1.6F * gap); const int category : order) {
    const float score = scene.scores[category];
    const ImU32 colour = packed(category == order.front() ? media::kGreen : cv::Scalar::all(190));
    const cv::Point2f bar = pen + cv::Point2f(names + gap, 0.3F * row);
    const float length = bars * std::clamp((score + 2) / 4, 0.02F, 1.0F);
    const std::string number = fmt::format("{:.2f}", score);
    canvas().AddText(snapped(pen), colour, categories[category].c_str());
    canvas().AddRectFilled(snapped(bar), snapped(bar + cv::Point2f(length, 0.36F * row)), colour, 2 * scale_);
    canvas().AddText(snapped({size.x - sizeOf(number).x, pen.y}), colour, number.c_str());
    pen.y += row;
  }
}

void Overlay::draw(const Findings& findings) const {
  // Worst first, so that the best lie on top. A low threshold gives more than can be seen.
  const auto each = [](const auto& found, const auto& drawOne) {
    for (std::size_t rank = std::min<std::size_t>(found.size(), 1000); rank-- > 0;) drawOne(found[rank], rank);
  };
  each(findings.detections,
       [&](const Detection& one, std::size_t) { drawBox(one.box, fmt::format("{:.2f}", one.score)); });
  each(findings.faces, [&](const Face& face, std::size_t) { drawFace(face, findings.faces.size() == 1); });
  each(findings.limbs,
       [&](const Limb& limb, std::size_t rank) { drawPath(media::outlineOf(limb), findings.limbInks[rank], 2, true); });
  each(findings.tracks, [&](const Track& track, std::size_t) { drawTrack(track); });
  if (!findings.categories.empty()) drawScene(findings.scene, findings.categories);
}

void Overlay::drawSelection(const cv::Rect2f& box) const {
  canvas().AddRectFilled(at(viewport_->toScreen(box.tl())), at(viewport_->toScreen(box.br())),
                         IM_COL32(255, 255, 255, 40));
  drawPath(cornersOf(box), {cv::Scalar::all(255)}, 2, true);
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
