#pragma once

#include <deque>

#include "apps/viewer/painter.hpp"
#include "apps/viewer/recorder.hpp"
#include "apps/viewer/timings.hpp"

namespace fragsight::viewer {

/// A line that shows for some seconds, and goes to standard error too.
struct Notice {
  std::string text;
  bool bad = false;
  Clock::time_point until;
};

/// The input, the pipeline, and what came of the two. Once it is made, a mistake is a notice and changes nothing.
class Session {
 public:
  Session(const Context& context, const Settings& settings, Wake wake);

  /// Takes a frame if one is due, and runs the pipeline if anything has changed. Says whether there is news.
  bool update();
  /// That frame is now on the screen.
  void presented();

  /// For a change that needs the pipeline made anew, or else only tuned.
  void change(const std::function<void(Choices&)>& edit, bool rebuild = true);
  void turn(const Knob& knob, double value);
  void follow(const Quad& quad);
  void forgetLastTrack();
  /// Inputs, a GLSL file or a model.
  void open(const std::vector<std::string>& files);
  void screenshot(const cv::Mat& window);
  void record(bool on);
  void notify(const std::string& text, bool bad = false);

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const Choices& choices() const { return choices_; }
  [[nodiscard]] const Analysis& analysis() const { return *analysis_; }
  [[nodiscard]] Feed& feed() { return *feed_; }
  [[nodiscard]] Painter& painter() { return painter_; }
  [[nodiscard]] const Shot& shot() const { return shot_; }
  [[nodiscard]] const std::optional<TextureView>& frame() const { return frame_; }
  /// Empty unless the pipeline has run on this frame, and so has textures.
  [[nodiscard]] const std::optional<Findings>& findings() const { return findings_; }
  /// Why the pipeline fails, or its file cannot be taken up.
  [[nodiscard]] const std::string& problem() const { return fileProblem_.empty() ? runProblem_ : fileProblem_; }
  [[nodiscard]] const std::string& trouble() const { return trouble_; }
  [[nodiscard]] const std::deque<Notice>& notices() const { return notices_; }
  [[nodiscard]] const Timings& timings() const { return timings_; }
  /// Smoothed over some frames.
  [[nodiscard]] const std::vector<PassTime>& passTimes() const { return passTimes_; }
  [[nodiscard]] bool firstRun() const { return runs_ == 1; }
  [[nodiscard]] bool recording() const { return recorder_.has_value(); }
  [[nodiscard]] bool failed() const { return failed_; }

 private:
  bool attempt(const std::function<void()>& action);
  void accept(Shot shot);
  void analyse();
  void refreshFiles();
  void openModel(const std::filesystem::path& file);
  void addToRecording();
  [[nodiscard]] cv::Mat pictureToRecord() const;

  Context context_;
  Choices choices_;
  Playback playback_;
  std::filesystem::path folder_;
  Wake wake_;
  Painter painter_;
  std::unique_ptr<Analysis> analysis_;
  std::unique_ptr<Feed> feed_;

  Shot shot_;
  std::optional<TextureView> frame_;
  std::optional<Findings> findings_;
  std::vector<Quad> toFollow_;
  bool stale_ = false;  ///< The pipeline has yet to run as it now is.
  bool fresh_ = false;  ///< The frame has yet to be presented.
  bool news_ = false;

  std::string runProblem_;
  std::string fileProblem_;
  std::string trouble_;
  std::deque<Notice> notices_;
  bool failed_ = false;

  Timings timings_;
  double pipelineMilliseconds_ = 0;
  std::vector<PassTime> passTimes_;
  long runs_ = 0;  ///< Since the pipeline was made.

  bool recordFirstFrame_;
  std::optional<Recorder> recorder_;
  Clock::time_point recordedUntil_;
};

}  // namespace fragsight::viewer
