#pragma once

#include <deque>

#include "apps/viewer/counting.hpp"
#include "apps/viewer/file_watch.hpp"
#include "apps/viewer/painter.hpp"
#include "apps/viewer/recorder.hpp"
#include "apps/viewer/shader_inputs.hpp"
#include "apps/viewer/timings.hpp"

namespace fragsight::viewer {

/// A line that shows for some seconds, and goes to standard error too.
struct Notice {
  std::string text;
  bool bad = false;
  Clock::time_point until;
};

/// A wide range that rebuilds the pipeline is a size in pixels, of which fractions are no use on a slider.
inline bool takesWholeNumbers(const Control& control) {
  return control.type != Option::Type::Number || (!control.live && control.range.highest >= 10);
}

/// The input, the pipeline, and what came of the two. Once it is made, a mistake is a notice and changes nothing.
class Session {
 public:
  /// `whileBusy` is called often during a slow frame. It may use all but the pipeline's textures and the painter's
  /// passes.
  Session(const Context& context, const ViewerOptions& options, Wake wake, std::function<void()> whileBusy);

  /// Takes a frame if one is due, and runs the pipeline if anything has changed. Says whether to draw.
  bool update();
  /// The next `update` starts with these actions, in order.
  void enqueue(std::function<void()> action) { queued_.push_back(std::move(action)); }
  [[nodiscard]] bool hasQueued() const { return !queued_.empty(); }
  /// Runs a pipeline that has just been made, so that its textures can be asked for.
  void catchUp();
  /// When `update` will have something new, if that depends on the clock alone.
  [[nodiscard]] std::optional<Clock::time_point> due() const;
  /// That frame is now on the screen.
  void presented();

  // During a slow frame, each of these waits for its end.
  void select(const Spec& spec);
  void setExecutor(Executor executor);
  void adjust(const Control& control, double value);
  /// Switches to a pipeline that tracks objects, unless this one does.
  void addTrack(const Quad& quad);
  void removeLastTrack();
  /// Removes the smallest object that lies at that point of the picture, if any does.
  void removeTrackAt(cv::Point2f point);
  /// Each says so unless the pipeline gives detections.
  void toggleIds();
  bool mayCount();
  /// Two points make a line, and more a zone. Both then show the flags that would give them all.
  void addShape(const std::vector<cv::Point2f>& points);
  void removeShape();
  /// Each file is an input, a pipeline's source or a model.
  void open(const std::vector<std::string>& files);
  void record(bool on);
  void setMouse(cv::Point2f position, bool down);

  /// Plays or pauses the input, or on a single picture the shader's time.
  void togglePlaying();
  void screenshot(const cv::Mat& window);
  void notify(const std::string& text, bool bad = false);

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const Spec& spec() const { return pipeline_->spec(); }
  [[nodiscard]] Pipeline& pipeline() { return *pipeline_; }
  [[nodiscard]] std::vector<Control> controls() const;
  [[nodiscard]] bool busy() const { return busy_; }
  /// Whether the input is one picture, on which a shader's time can pass.
  [[nodiscard]] bool showsAnimation() const;
  [[nodiscard]] bool playing() const { return showsAnimation() ? inputs_.clockRuns() : feed_->playing(); }
  [[nodiscard]] const following::Options& counting() const { return counting_.options(); }
  [[nodiscard]] Feed& feed() { return *feed_; }
  [[nodiscard]] Painter& painter() { return painter_; }
  [[nodiscard]] const CapturedFrame& captured() const { return captured_; }
  [[nodiscard]] const std::optional<TextureView>& frame() const { return frame_; }
  /// Empty unless the pipeline has run on this frame, and so has textures.
  [[nodiscard]] const std::optional<Result>& result() const { return result_; }
  [[nodiscard]] const Drawing& drawing() const { return drawing_; }
  /// Empty unless the pipeline tracks objects.
  [[nodiscard]] std::span<const Track> tracks() const;
  /// The frame, or what the pipeline shows in its place. Requires a frame.
  [[nodiscard]] TextureView pictureTexture();
  /// Why the pipeline fails, or its file cannot be taken up.
  [[nodiscard]] const std::string& problem() const { return fileProblem_.empty() ? runProblem_ : fileProblem_; }
  [[nodiscard]] const std::string& outage() const { return outage_; }
  [[nodiscard]] const std::deque<Notice>& notices() const { return notices_; }
  [[nodiscard]] const Timings& timings() const { return timings_; }
  /// Smoothed over some frames.
  [[nodiscard]] const std::vector<PassTime>& passTimes() const { return passTimes_; }
  [[nodiscard]] bool firstRun() const { return runs_ == 1; }
  [[nodiscard]] bool recording() const { return recorder_.has_value(); }
  [[nodiscard]] bool failed() const { return failed_ || broken_; }

 private:
  bool attempt(const std::function<void()>& action);
  void accept(CapturedFrame captured);
  /// During a slow frame, queues the action. Says whether it did.
  bool putOff(std::function<void()> action);
  [[nodiscard]] bool clockTicks() const;
  [[nodiscard]] int frameNumber() const;
  Result run(Pipeline& pipeline);
  /// Does the work a little at a time if it may be slow. Returns false if it was dropped for a newly saved source.
  bool whileDrawing(bool maybeSlow, const std::function<void()>& work);
  void analyse();
  void addDueTracks();
  void setResult(std::optional<Result> result);
  /// Makes the pipeline anew from the selection. Throws, and changes nothing, if that fails.
  void rebuild(const Selection& selection);
  void rebuildWith(const std::function<void(Selection&)>& edit);
  void setPipeline(Selection::Made made);
  void reloadSource();
  void showFlags();
  void addToRecording();
  [[nodiscard]] cv::Mat pictureToRecord();

  Context context_;
  Selection selection_;
  Playback playback_;
  std::filesystem::path folder_;
  Wake wake_;
  std::function<void()> whileBusy_;
  ShaderInputs inputs_;
  Painter painter_;
  Counting counting_;
  double videoTime_ = 0;
  std::unique_ptr<Pipeline> pipeline_;
  FileWatch sourceWatch_;
  std::unique_ptr<Feed> feed_;

  CapturedFrame captured_;
  std::optional<TextureView> frame_;
  std::optional<Result> result_;
  Drawing drawing_;
  std::vector<batch::Outline> pendingTracks_;
  int framesTaken_ = 0;
  bool stale_ = false;  ///< The pipeline has yet to run as it now is.
  bool ranOnFrame_ = false;
  bool broken_ = false;  ///< The pipeline's source has had a mistake from the start.
  bool busy_ = false;
  bool reloadDue_ = false;
  std::vector<Control> controlsWhileBusy_;
  std::deque<std::function<void()>> queued_;
  bool unpresented_ = false;  ///< The frame has yet to be presented.
  bool dirty_ = false;        ///< The window needs drawing.

  std::string runProblem_;
  std::string fileProblem_;
  std::string outage_;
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
