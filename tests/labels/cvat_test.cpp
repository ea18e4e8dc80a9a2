#include "tests/labels/label_files.hpp"

using namespace fragsight;
using namespace fragsight::labels;
using namespace fragsight::test;

namespace {

std::string cvatImage(const std::string& shapes) {
  return R"(<annotations><version>1.1</version><image id="0" name="a.jpg" width="200" height="100">)" + shapes +
         "</image></annotations>";
}

std::string cvatVideo(const std::string& task, const std::string& boxes) {
  return "<annotations><meta><task>" + task + R"(</task></meta><track id="0" label="cone">)" + boxes +
         "</track></annotations>";
}

std::string trackedBox(int frame, int left, int outside = 0) {
  return fmt::format(R"(<box frame="{}" outside="{}" xtl="{}" ytl="0" xbr="{}" ybr="9"/>)", frame, outside, left,
                     left + 9);
}

}  // namespace

TEST_CASE_FIXTURE(LabelFiles, "each of CVAT's shapes gives the box around it") {
  for (const char* shape : {R"(<box label="cone" xtl="10.00" ytl="20.00" xbr="40.00" ybr="60.00"/><tag label="day"/>)",
                            R"(<box label="cone" xtl="5" ytl="25" xbr="45" ybr="55" rotation="90.00"/>)",
                            R"(<polygon label="cone" points="10.0,30.0;25.0,20.0;40.0,60.0"/>)",
                            R"(<ellipse label="cone" cx="25" cy="40" rx="15" ry="20"/>)",
                            R"(<ellipse label="cone" cx="25" cy="40" rx="20" ry="15" rotation="270"/>)",
                            R"(<mask label="cone" rle="0, 1200" left="10" top="20" width="30" height="40"/>)"}) {
    INFO(shape);
    CHECK(chosen(read("t.xml", cvatImage(shape)), {}) == "a.jpg: 10,20,30,40");
  }
  const auto boxOf = [&](const char* shape) { return summary(read("t.xml", cvatImage(shape))); };
  // Runs go along the rows: 5 and 6 are columns 1 and 2 of row 1.
  CHECK(boxOf(R"(<mask rle="5, 2, 5" left="10" top="20" width="4" height="3"/>)") == "a.jpg: 11,21,2,1");
  // At 45 degrees half a side is the root of (7 * 7 + 1 * 1) / 2.
  CHECK(boxOf(R"(<ellipse cx="50" cy="50" rx="7" ry="1" rotation="45"/>)") == "a.jpg: 45,45,10,10");
  CHECK(boxOf(R"(<box xtl="1" ytl="2" xbr="4" ybr="6"><attribute name="difficult">true</attribute></box>)") ==
        "a.jpg: 1,2,3,4?");
  CHECK(boxOf(R"(<points points="1,2"/><polyline points="1,2;3,4"/>)") == "a.jpg:");
  CHECK(mentions(firstProblem("t.xml", cvatImage(R"(<box xtl="1" ytl="2" xbr="wide" ybr="6"/>)")), "xbr has 'wide'"));
  CHECK(mentions(firstProblem("t.xml", cvatImage(R"(<mask rle="5, 2" left="0" top="0" width="4" height="3"/>)")),
                 "add up"));
}

TEST_CASE_FIXTURE(LabelFiles, "CVAT's grouped outlines are one object, and its grouped boxes are not") {
  CHECK(summary(read("t.xml", cvatImage(R"(<polygon label="a" group_id="1" points="10,20;12,20;12,22"/>
                                           <polygon label="a" group_id="1" points="38,58;40,58;40,60"/>
                                           <box label="a" group_id="2" xtl="1" ytl="1" xbr="2" ybr="2"/>
                                           <box label="a" group_id="2" xtl="3" ytl="3" xbr="4" ybr="4"/>)"))) ==
        "a.jpg: 10,20,30,40 1,1,1,1 3,3,1,1");
}

TEST_CASE_FIXTURE(LabelFiles, "CVAT's export is read as a folder too, and its subsets may share a name") {
  write("export/annotations.xml", R"(<annotations><image id="0" name="a.jpg" subset="Train"/>
      <image id="1" name="a.jpg" subset="Test"/><image id="2" name="b.jpg" subset="Test"/></annotations>)");
  CHECK(summary(readTruth(folder / "export")) == "Train/a.jpg: | Test/a.jpg: | b.jpg:");
}

TEST_CASE_FIXTURE(LabelFiles, "CVAT's tracks label each frame until they are outside") {
  const Truth truth =
      read("t.xml", cvatVideo("<size>7</size><source>v.mp4</source>",
                              trackedBox(1, 10) + trackedBox(3, 30) + trackedBox(4, 30, 1) + trackedBox(6, 60)));
  CHECK(chosen(truth, {{"cone"}}) ==
        "v.mp4: | v.mp4: 10,0,9,9 | v.mp4: 20,0,9,9 | v.mp4: 30,0,9,9 | v.mp4: | v.mp4: | v.mp4: 60,0,9,9");
  CHECK(originsFor(truth, {{"in/v.mp4", 3}, {"other.mp4", 1}}) == "t.xml, frame 3 | -");
  CHECK(originsFor(truth, {{"images/frame_000006.PNG"}}) == "t.xml, frame 6");

  const Truth stepped =
      read("t.xml", cvatVideo("<size>2</size><start_frame>10</start_frame><frame_filter>step=5</frame_filter>",
                              trackedBox(10, 1) + trackedBox(15, 2)));
  CHECK(summary(stepped) == "frame_000010: 1,0,9,9 | frame_000015: 2,0,9,9");
}

TEST_CASE_FIXTURE(LabelFiles, "CVAT's frames of an unnamed video are those of the only one that is scored") {
  for (const std::string& text : {cvatVideo("<mode>interpolation</mode>", trackedBox(2, 1)),
                                  std::string(R"(<annotations><meta><job><mode>interpolation</mode></job></meta>
                                                 <image id="2" name="frame_000002"/></annotations>)")}) {
    const Truth truth = read("t.xml", text);
    const Pairing pairing = pairImages(truth.images, std::vector<ImageFile>{{"v.mp4", 1}, {"v.mp4", 2}});
    CHECK(pairing.labelsOf == std::vector<const ImageLabels*>{nullptr, truth.images.data()});
    CHECK(mentions(allOf(pairing.notes), "taken for those of v.mp4"));
    checkError([&] { originsFor(truth, {{"v.mp4", 2}, {"w.mp4", 2}}); }, ErrorKind::File, {"do not name their video"});
  }
}

TEST_CASE_FIXTURE(LabelFiles, "CVAT's XML is refused if its frames cannot be told, or are too many") {
  checkRefused("t.xml", "<annotations/>", {"no <image>"});
  checkRefused("t.xml", cvatVideo("<mode>annotation</mode>", trackedBox(0, 1)), {"CVAT for images"});
  checkRefused("t.xml", cvatVideo("", "<box/>"), {"track 0", "no frame"});
  checkRefused("t.xml", cvatVideo("<size>900000000</size>", ""), {"more than 1000000 frames"});
  checkRefused("t.xml", cvatVideo("", trackedBox(0, 1) + trackedBox(900000000, 1)), {"between its keyframes"});
  checkRefused("t.xml",
               "<annotations><meta><project><tasks><task/><task/></tasks></project></meta><track/></annotations>",
               {"each task by itself"});
}
