#include "tests/labels/label_files.hpp"

using namespace fragsight;
using namespace fragsight::labels;
using namespace fragsight::test;

namespace {

/// For each file the name that it is paired with or "-", then the unpaired names.
std::string paired(const std::vector<std::string>& names, const std::vector<ImageFile>& files) {
  std::vector<ImageLabels> images;
  images.reserve(names.size());
  for (const std::string& name : names) images.push_back({name, "labels"});
  const Pairing pairing = pairImages(images, files);
  std::string text;
  for (const ImageLabels* image : pairing.labelsOf) text += (image != nullptr ? image->name : "-") + ' ';
  for (const ImageLabels* image : pairing.unpaired) text += '+' + image->name;
  return text;
}

}  // namespace

TEST_CASE("doubtful pairs are noted") {
  const auto noteOn = [](const char* name, const char* origin, const char* file) {
    const Pairing pairing = pairImages(std::array{ImageLabels{name, origin}}, std::array{ImageFile{file}});
    return pairing.notes.empty() ? "" : pairing.notes[0];
  };
  CHECK(noteOn("train/1.jpg", "t.csv", "val/1.jpg").starts_with("the folders differ"));
  CHECK(noteOn("train/cats/1.jpg", "t.csv", "val/cats/1.jpg").starts_with("the folders differ"));
  CHECK(noteOn("1", "set/labels/train/1.txt", "set/images/val/1.jpg").starts_with("the folders differ"));
  CHECK(noteOn("1", "drawn/1.txt", "val/1.jpg").empty());
  CHECK(noteOn("C:/me/val/1.jpg", "t.csv", "set/val/images/1.jpg").empty());
  CHECK(noteOn("caf\xE9.jpg", "t.csv", "caf\u00E9.jpg").ends_with("save as CSV UTF-8"));
  CHECK(noteOn("gone.jpg", "t.csv", "a.jpg").empty());
}

TEST_CASE("labels find their images") {
  CHECK(paired({"C:\\Users\\me\\Photos\\A.JPG", "b.png", "c", "gone.jpg"},
               {{"in/a.jpg"}, {"in/b.jpg"}, {"in/c.png"}, {"in/d.jpg"}}) ==
        "C:\\Users\\me\\Photos\\A.JPG b.png c - +gone.jpg");
  CHECK(paired({"x/a.jpg", "a.jpg", "y/a.jpg"}, {{"in/a.jpg"}, {"in/x/a.jpg"}, {"in/y/a.jpg"}}) ==
        "a.jpg x/a.jpg y/a.jpg ");
  CHECK(paired({"train/labels/a", "val/labels/a"}, {{"set/val/images/a.jpg"}}) == "val/labels/a +train/labels/a");
  CHECK(paired({"x/1.jpg", "y/2.jpg"}, {{"x/1.jpg"}, {"x/2.jpg"}}) == "x/1.jpg - +y/2.jpg");
  CHECK(paired({"p/in/1", "q/in/1", "r/in/1"}, {{"r/in/1.jpg"}}) == "r/in/1 +p/in/1+q/in/1");
  CHECK(paired({"p/in/1", "q/in/1", "r/in/1"}, {{"q/in/1.jpg"}, {"r/in/1.jpg"}}) == "q/in/1 r/in/1 +p/in/1");
  CHECK(paired({"a.jpg", "a.png"}, {{"a.png"}, {"a.jpg"}}) == "a.png a.jpg ");
  CHECK(paired({"a.jpg", "A.jpg"}, {{"A.jpg"}, {"a.jpg"}}) == "A.jpg a.jpg ");
  CHECK(paired({"caf\\xE9.jpg", "v.mp4"}, {{"in/caf\xE9.jpg"}, {"in/v.jpg"}}) == "caf\\xE9.jpg - +v.mp4");
  CHECK(paired({"cafe\u0301.jpg"}, {{"caf\u00E9.jpg"}, {"cafe.jpg"}}) == "cafe\u0301.jpg - ");
  CHECK(paired({"\u00E4.jpg", "\u00F6.jpg"}, {{"\u00F6.jpg"}, {"\u00E4.jpg"}}) == "\u00F6.jpg \u00E4.jpg ");
  CHECK(paired({"shot.1", "shot.2"}, {{"shot.2.jpg"}}) == "shot.2 +shot.1");
  CHECK(paired({"v.mp4", "a.jpg"}, {{"v.mp4", 0}, {"v.mp4", 1}, {"a.jpg", 2}}) == "v.mp4 - a.jpg ");
  checkError([] { paired({"a.jpg"}, {{"x/a.jpg"}, {"y/a.jpg"}}); }, ErrorKind::File, {"x/a.jpg", "y/a.jpg"});
  checkError([] { paired({"x/a.jpg", "y/a.jpg"}, {{"z/a.jpg"}}); }, ErrorKind::File, {"both", "z/a.jpg"});
}

TEST_CASE("thousands of pictures of one name are told apart by their folders") {
  constexpr int kClips = 6000;
  std::vector<ImageLabels> images;
  std::vector<ImageFile> files;
  std::vector<const ImageLabels*> expected;
  images.reserve(kClips);
  for (int clip = 0; clip < kClips; ++clip) {
    images.push_back({fmt::format("clip{}/left/frame", clip), "labels"});
    if (clip % 2 != 0) continue;
    files.push_back({fmt::format("in/clip{}/left/frame.png", clip)});
    expected.push_back(&images.back());
  }
  const Pairing pairing = pairImages(images, files);
  CHECK(pairing.labelsOf == expected);
  CHECK(pairing.unpaired.size() == kClips / 2);
}

TEST_CASE("Label Studio's names find the images that they came from") {
  for (const std::string name :
       {"3fa91c07-my_yard_1", "12345678-my_yard_1.jpg", "images\\3fa91c07-my_yard_1.jpg",
        "/data/upload/4/3fa91c07-my_yard_1.jpg", "0a1b2c3d__3fa91c07-my_yard_1", "0a1b2c3d__my%20yard%20%281%29",
        "my%20yard%20(1).jpg", "/data/local-files/?d=photos%5Cmy%20yard%20%281%29.jpg",
        "https://host/photos/my%20yard%20(1).jpg?key=a/b"})
    CHECK(paired({name}, {{"photos/my yard (1).jpg"}, {"photos/other.jpg"}}) == name + " - ");
  CHECK(paired({"3fa91c07-caf%C3%A9"}, {{"caf\u00E9.jpg"}}) == "3fa91c07-caf%C3%A9 ");
  CHECK(paired({"/data/local-files/?d=y/a.jpg"}, {{"in/x/a.jpg"}, {"in/y/a.jpg"}}) ==
        "- /data/local-files/?d=y/a.jpg ");
  CHECK(paired({"x%2Fa", "y%2Fa"}, {{"y/a.jpg"}}) == "y%2Fa +x%2Fa");
}

TEST_CASE("a name as it is written counts before Label Studio's reading of it") {
  CHECK(paired({"3fa91c07-a", "a%20b"}, {{"a.jpg"}, {"3fa91c07-a.jpg"}, {"a b.jpg"}, {"a%20b.jpg"}}) ==
        "- 3fa91c07-a - a%20b ");
  CHECK(paired({"3fa91c07-a", "a"}, {{"a.jpg"}}) == "a +3fa91c07-a");
  CHECK(paired({"20240131-a", "holidays-a", "100%"}, {{"a.jpg"}}) == "- +20240131-a+holidays-a+100%");
  const auto notesOn = [](const char* file) {
    const std::array images{ImageLabels{"/data/upload/4/3fa91c07-a.jpg", "t.json"}};
    return allOf(pairImages(images, std::array{ImageFile{file}}).notes);
  };
  CHECK(notesOn("export/3fa91c07-a.jpg").empty());
  CHECK(notesOn("photos/a.jpg").starts_with("1 image paired without the hash"));
}

TEST_CASE("Label Studio's names are refused where the hash was all that told them apart") {
  checkError(
      [] {
        paired({"3fa91c07-a"}, {{"x/a.jpg"}, {"y/a.jpg"}});
      },
      ErrorKind::File, {"x/a.jpg", "y/a.jpg", "Label Studio"});
  checkError(
      [] {
        paired({"3fa91c07-a_b"}, {{"a b.jpg"}, {"a_b.jpg"}});
      },
      ErrorKind::File, {"a b.jpg", "Label Studio"});
  checkError([] { paired({"3fa91c07-a", "0a1b2c3d-a"}, {{"a.jpg"}}); }, ErrorKind::File, {"both", "Label Studio"});
}
