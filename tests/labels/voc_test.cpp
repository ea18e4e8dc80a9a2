#include "tests/labels/label_files.hpp"

using namespace fragsight;
using namespace fragsight::labels;
using namespace fragsight::test;

namespace {

std::string vocObject(const std::string& inside) {
  return "<object><name>cat</name>" + inside +
         "<bndbox><xmin>11</xmin><ymin>21</ymin><xmax>40</xmax><ymax> 60.0 </ymax></bndbox></object>";
}

}  // namespace

TEST_CASE_FIXTURE(LabelFiles, "VOC counts from 1 and includes both corners") {
  write("Annotations/a.xml", "<?xml version=\"1.0\"?>\r\n<annotation><filename>old.jpg</filename>" +
                                 vocObject("<part><bndbox><xmin>1</xmin></bndbox></part>") +
                                 vocObject("<difficult>1</difficult>") + "<object/></annotation>");
  write("Annotations/b.XML", "<annotation><size><width>0</width><height>0</height></size></annotation>");
  write("Annotations/._a.xml", "junk");
  write("labels/a.txt", "0 0.5 0.5 1 1\n");
  write("project.xml", "<project/>");
  const Truth truth = readTruth(folder.path());
  CHECK(summary(truth) == "Annotations/a: 10,20,30,40 10,20,30,40? ! | Annotations/b:");
  const std::array<ImageFile, 2> files{{{"JPEGImages/b.jpg"}, {"JPEGImages/old.jpg"}}};
  CHECK(pairImages(truth.images, files).labelsOf == std::vector{&truth.images[1], truth.images.data()});
}

TEST_CASE_FIXTURE(LabelFiles, "CVAT's rotation in VOC turns the box about its centre") {
  const std::string attributes =
      "<attributes><attribute><name>age</name><value>45</value></attribute>"
      "<attribute><name>rotation</name><value>90.0</value></attribute></attributes>";
  CHECK(summary(read("a.xml", "<annotation>" + vocObject(attributes) + "</annotation>")) == "a: 5,25,40,30");
}
