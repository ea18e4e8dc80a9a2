#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "engine/fail.hpp"
#include "toolkit/labels/formats.hpp"
#include "toolkit/labels/table.hpp"
#include "toolkit/labels/text.hpp"

namespace fragsight::labels {
namespace {

enum class Column {
  Image,
  Frame,
  ImageWidth,
  ImageHeight,
  Left,
  Top,
  Right,
  Bottom,
  CentreX,
  CentreY,
  Width,
  Height,
  Class,
  ClassNumber,
  Ignore,
  Crowd,
  Error,
};

/// The headings that tools and people use, as `headingOf` leaves them. Of two in one table the earlier here counts.
constexpr std::array<std::pair<Column, std::string_view>, 17> kHeadings{{
    {Column::Image,
     "imagepath filepath path filename imagefilename imagefile imagename imgpath imgname file image img picture photo "
     "imageid source name"},
    {Column::Frame, "frame"},
    {Column::ImageWidth, "imagewidth imgwidth imagew imgw"},
    {Column::ImageHeight, "imageheight imgheight imageh imgh"},
    {Column::Left, "xmin minx x0 x1 left xleft xtl topleftx upperleftcornerx x"},
    {Column::Top, "ymin miny y0 y1 top ytop ytl toplefty upperleftcornery y"},
    {Column::Right, "xmax maxx x2 right xright xbr bottomrightx lowerrightcornerx x1"},
    {Column::Bottom, "ymax maxy y2 bottom ybottom ybr bottomrighty lowerrightcornery y1"},
    {Column::CentreX, "xcenter xcentre centerx centrex cx xc"},
    {Column::CentreY, "ycenter ycentre centery centrey cy yc"},
    {Column::Width, "bboxwidth boxwidth bboxw boxw w width"},
    {Column::Height, "bboxheight boxheight bboxh boxh h height"},
    {Column::Class, "classname labelname categoryname class label category annotationtag name"},
    {Column::ClassNumber, "classid categoryid labelid"},
    {Column::Ignore, "ignore ignored difficult"},
    {Column::Crowd, "iscrowd crowd isgroupof"},
    {Column::Error, "error"},
}};

/// "Roi.X1 (px)" becomes "roix1".
std::string headingOf(std::string_view cell) {
  std::string heading = lowerCased(cell.substr(0, cell.find_first_of("([")));
  std::erase_if(heading, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return heading;
}

class Header {
 public:
  explicit Header(Row row) : row_(std::move(row)) {
    std::vector<std::string> free(row_.cells.size());
    std::ranges::transform(row_.cells, free.begin(), headingOf);
    for (const auto& [column, names] : kHeadings) {
      for (const std::string_view name : split(names, " ")) {
        const auto fits = [&](const std::string& heading) {
          return std::ranges::any_of(std::array{"", "bbox", "box", "bb", "roi"},
                                     [&](const char* prefix) { return heading == prefix + std::string(name); });
        };
        const auto found = std::ranges::find_if(free, fits);
        if (found == free.end()) continue;
        places_[column] = found - free.begin();
        if (std::ranges::count(free, *found) > 1) repeated_ = row_.cells[places_[column]];
        names_[column] = name;
        found->clear();
        break;
      }
    }
  }

  /// The four columns that give the box, or none if this row is no header.
  [[nodiscard]] std::vector<Column> boxColumns() const {
    using enum Column;
    for (const auto& four : {std::vector{Left, Top, Right, Bottom}, std::vector{Left, Top, Width, Height},
                             std::vector{CentreX, CentreY, Width, Height}}) {
      const auto has = [this](Column column) { return places_.contains(column); };
      if (has(Image) && std::ranges::all_of(four, has)) return four;
    }
    return {};
  }

  [[nodiscard]] std::string_view cell(const Row& row, Column column) const {
    const auto place = places_.find(column);
    return place != places_.end() && place->second < row.cells.size() ? row.cells[place->second] : std::string_view();
  }
  [[nodiscard]] bool inPercent(Column column) const {
    const std::string heading = lowerCased(cell(row_, column));
    return std::ranges::any_of(std::array{"%", "percent", "per cent", "pct"},
                               [&](const char* unit) { return heading.find(unit) != std::string::npos; });
  }
  /// Which of `kHeadings` the column has.
  [[nodiscard]] std::string_view nameOf(Column column) const { return names_.at(column); }
  [[nodiscard]] const Row& row() const { return row_; }
  [[nodiscard]] const std::string& repeated() const { return repeated_; }

 private:
  Row row_;
  std::map<Column, std::size_t> places_;
  std::map<Column, std::string_view> names_;
  std::string repeated_;
};

/// The separator is the one with which some early row is a header. That also passes over titles and `sep=;`.
std::pair<char, Header> findHeader(std::string_view text, const std::string& file) {
  constexpr std::size_t kLatestHeader = 50;
  for (const char separator : {',', ';', '\t', '|'}) {
    for (const Row& row : readRows(text, separator, kLatestHeader)) {
      const Header header(row);
      if (header.boxColumns().empty()) continue;
      if (!header.repeated().empty())
        fail(ErrorKind::File, "{}, line {}: two columns are headed '{}'", file, row.line, header.repeated());
      return {separator, header};
    }
  }
  fail(ErrorKind::File,
       "{} has no header row that names its columns, as image,x,y,width,height or image,xmin,ymin,xmax,ymax; nor is it "
       "COCO, VOC or YOLO",
       file);
}

/// A name that could be taken for a formula is saved behind an apostrophe.
std::string plainText(std::string_view cell) {
  const bool guarded = cell.starts_with('\'') && cell.find_first_of("=+-@\t\n", 1) == 1;
  return std::string(cell.substr(guarded ? 1 : 0));
}

bool isBlank(std::string_view cell) {
  constexpr std::array<std::string_view, 8> kBlanks{"", "-", "na", "n/a", "#n/a", "nan", "null", "none"};
  return std::ranges::find(kBlanks, lowerCased(cell)) != kBlanks.end();
}

/// Tells pixels from parts of the image's sides by what most of a table's numbers are.
class UnitVote {
 public:
  void add(const std::array<double, 4>& values) {
    large_ += std::ranges::count_if(values, isLarge);
    parts_ += std::ranges::count_if(values, isPart);
    anySize_ = anySize_ || std::ranges::max(values) > 0;
  }
  [[nodiscard]] bool forFractions() const { return large_ == 0 ? anySize_ : parts_ > large_; }

  /// Why a box cannot be in that unit, or nothing.
  static std::string misfitOf(const std::array<double, 4>& values, bool fractions) {
    const auto* const large = std::ranges::find_if(values, isLarge);
    if (fractions && large != values.end())
      return fmt::format("it has the number {:g}, but the table's are parts of the image's sides, from 0 to 1", *large);
    if (!fractions && large == values.end() && std::ranges::any_of(values, isPart))
      return "its numbers are parts of the image's sides, but the table's are pixels";
    return {};
  }

 private:
  static bool isLarge(double value) { return value >= 2; }
  static bool isPart(double value) { return value > 0 && value < 2 && value != 1; }

  std::ptrdiff_t large_ = 0;
  std::ptrdiff_t parts_ = 0;
  bool anySize_ = false;
};

class BoxTable {
 public:
  BoxTable(std::string file, char separator, Header header)
      : file_(std::move(file)), header_(std::move(header)), box_(header_.boxColumns()), style_(separator) {}

  Truth read(std::vector<Row> rows) {
    std::erase_if(rows, [this](const Row& row) {
      return row.line <= header_.row().line || row.cells == header_.row().cells ||
             (row.cells.size() == 1 && row.cells[0].starts_with('#') && !row.unclosed);
    });
    for (const Row& row : rows) {
      for (const Column column : box_) style_.learnFrom(header_.cell(row, column));
    }
    percent_ = inPercent();
    UnitVote vote;
    for (const Row& row : rows) vote.add(valuesIn(row));
    fractions_ = percent_ || vote.forFractions();
    for (const Row& row : rows) add(row);
    Truth truth{std::move(images_), {file_}};
    if (fractions_ && box_[0] == Column::Left && box_[2] == Column::Width && header_.nameOf(Column::Left) == "x") {
      truth.notes.push_back(file_ +
                            ": x and y are read as a box's top-left corner; if they are its centre, as in YOLO, "
                            "head them x_center and y_center");
    }
    return truth;
  }

 private:
  [[nodiscard]] bool inPercent() const {
    const auto count = std::ranges::count_if(box_, [this](Column column) { return header_.inPercent(column); });
    if (count != 0 && count != std::ssize(box_))
      fail(ErrorKind::File, "{}: only some of the box's four columns are headed %; give all one unit",
           originOf(header_.row()));
    return count != 0;
  }

  /// With 0 for what is no number.
  [[nodiscard]] std::array<double, 4> valuesIn(const Row& row) const {
    std::array<double, 4> values{};
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = style_.read(header_.cell(row, box_[i])).value_or(0);
    return values;
  }

  [[nodiscard]] std::string originOf(const Row& row) const { return fmt::format("{}, line {}", file_, row.line); }

  [[nodiscard]] std::optional<double> number(const Row& row, Column column) const {
    const std::string_view cell = header_.cell(row, column);
    if (style_.isAmbiguous(cell)) {
      fail(ErrorKind::File,
           "{}: '{}' may be a fraction or thousands; save the numbers with two decimals and no thousands separator",
           originOf(row), cell);
    }
    return style_.read(cell);
  }

  [[nodiscard]] cv::Size sizeIn(const Row& row, Column width, Column height) const {
    return {cvRound(number(row, width).value_or(0)), cvRound(number(row, height).value_or(0))};
  }

  void add(const Row& row) {
    if (row.unclosed) fail(ErrorKind::File, "{}: a quotation mark is never closed", originOf(row));
    const std::string name = plainText(header_.cell(row, Column::Image));
    const bool boxless = std::ranges::all_of(box_, [&](Column column) { return isBlank(header_.cell(row, column)); });
    // An image that could not be read is not known to be empty.
    if (boxless && (name.empty() || !header_.cell(row, Column::Error).empty())) return;
    if (name.empty())
      fail(ErrorKind::File, "{}: a box has no image; every row needs the name, also under merged cells", originOf(row));
    const int frame = cvRound(number(row, Column::Frame).value_or(0));
    const auto [place, fresh] = places_.emplace(std::pair(name, frame), images_.size());
    if (fresh) images_.push_back({.name = name, .origin = originOf(row), .frame = frame, .fractions = fractions_});
    ImageLabels& image = images_[place->second];
    if (boxless) return;
    const Label& label = image.labels.emplace_back(labelIn(row));
    if (label.problem.empty() && image.recordedSize.empty()) image.recordedSize = recordedSize(row, label.box);
  }

  /// Beside corners, a width and height are the image's, unless they just repeat the box's.
  [[nodiscard]] cv::Size recordedSize(const Row& row, const cv::Rect2d& box) const {
    const cv::Size named = sizeIn(row, Column::ImageWidth, Column::ImageHeight);
    if (!named.empty() || box_[2] != Column::Right || header_.inPercent(Column::Width)) return named;
    const cv::Size size = sizeIn(row, Column::Width, Column::Height);
    return std::abs(size.width - box.width) + std::abs(size.height - box.height) > 3 ? size : cv::Size();
  }

  [[nodiscard]] Label labelIn(const Row& row) const {
    if (row.cells.size() > header_.row().cells.size()) {
      return Label(originOf(row),
                   "it has more cells than the header; a name or number that holds the separator needs quotes");
    }
    Label label(originOf(row));
    label.className = plainText(header_.cell(row, Column::Class));
    label.classNumber = header_.cell(row, Column::ClassNumber);
    if (label.className.empty()) label.className = label.classNumber;
    const auto complain = [&](Column column, const char* wanted) {
      if (!label.problem.empty()) return;
      label.problem =
          fmt::format("its {} is '{}', not {}", header_.cell(header_.row(), column), header_.cell(row, column), wanted);
    };
    std::array<double, 4> values = valuesIn(row);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!number(row, box_[i])) complain(box_[i], "a number");
      if (percent_) values[i] /= 100;
      if (percent_ && values[i] >= 2) complain(box_[i], "a percentage");
    }
    if (label.problem.empty()) label.problem = UnitVote::misfitOf(values, fractions_);
    for (const auto& [column, role] : {std::pair(Column::Ignore, BoxRole::Ignored), {Column::Crowd, BoxRole::Crowd}}) {
      const auto flag = isBlank(header_.cell(row, column)) ? false : flagIn(header_.cell(row, column));
      if (!flag) complain(column, "0 or 1");
      if (flag.value_or(false)) label.role = role;
    }
    const auto [x, y, third, fourth] = values;
    label.box = box_[2] == Column::Right ? cv::Rect2d(x, y, third - x, fourth - y) : cv::Rect2d(x, y, third, fourth);
    if (box_[0] == Column::CentreX) label.box -= cv::Point2d(third, fourth) / 2;
    return label;
  }

  std::string file_;
  Header header_;
  std::vector<Column> box_;
  NumberStyle style_;
  std::vector<ImageLabels> images_;
  std::map<std::pair<std::string, int>, std::size_t> places_;
  bool percent_ = false;
  bool fractions_ = false;
};

}  // namespace

Truth readCsv(std::string_view text, const std::string& file) {
  const auto [separator, header] = findHeader(text, file);
  return BoxTable(file, separator, header).read(readRows(text, separator));
}

}  // namespace fragsight::labels
