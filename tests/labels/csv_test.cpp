#include "tests/labels/label_files.hpp"

using namespace fragsight;
using namespace fragsight::labels;
using namespace fragsight::test;

TEST_CASE_FIXTURE(LabelFiles, "a table gives the same boxes however it was saved") {
  for (const std::string text : {
           "image,x,y,width,height\na.jpg,10.5,20,30,40\nb.jpg,,,,\n",
           "\xEF\xBB\xBFImage,X,Y,Width (px),Height (px)\r\n\r\na.jpg,10.5,20,30,40\r\n,,,,\r\nb.jpg",
           "image,x,y,w,h\ra.jpg,10.5,20,30,40\rb.jpg,NA,NA,NA,NA\r",
           "sep=;\nMy boxes, May;;;\n\nFile name;Left;Top;Right;Bottom\na.jpg;10,5;20;40,5;60\nb.jpg;;;;\n",
           "path\tx1\ty1\tx2\ty2\na.jpg\t10,5\t20\t40,5\t60\nb.jpg\n",
           "file,x0,y0,x1,y1\na.jpg,40.5,60,10.5,20\nfile,x0,y0,x1,y1\n# checked\nb.jpg\n",
           "\"image\", \"x\",y,w,h,note\n\"a.jpg\", \"10,5\", 20, 30, 40,\"a \"\"b\"\",\nc\"\nb.jpg\n",
           "filename,width,height,class,xmin,ymin,xmax,ymax\na.jpg,400,200,cat,21,40,81,120\nb.jpg,400,200\n",
           "filename,xmin,ymin,xmax,ymax,width,height\na.jpg,10.5,20,40.5,60,30,40\nb.jpg\n",
           "label_name,bbox_x,bbox_y,bbox_width,bbox_height,image_name\ncat,10.5,20,30,40,a.jpg\n,,,,,b.jpg\n",
           "image,x (%),y (%),width (%),height [percent]\na.jpg,5.25,20,15,40\nb.jpg\n",
           "ImageID,Source,LabelName,XMin,XMax,YMin,YMax\na.jpg,xclick,/m/01,0.0525,0.2025,0.2,0.6\nb.jpg,xclick\n",
           "image_id,width,height,x,y,w,h,source\na.jpg,200,100,10.5,20,30,40,farm\nb.jpg,200,100,,,,,farm\n",
           "image,x_center,y_center,w,h\na.jpg,0.1275,0.4,0.15,0.4\nb.jpg\n",
       }) {
    INFO(text);
    CHECK(csv(text) == "a.jpg: 10.5,20,30,40 | b.jpg:");
  }
}

TEST_CASE_FIXTURE(LabelFiles, "fragsight's own table comes back as truth") {
  CHECK(csv("source,frame,image_width,image_height,x,y,width,height,score,error\n"
            "'=a.jpg,0,200,100,1,2,3,4,0.5,\nb.jpg,0,200,100,,,,,,\nc.jpg,,,,,,,,,the file is empty\n"
            "v.mp4,0,200,100,1,1,1,1,1,\nv.mp4,1,200,100,2,2,2,2,1,\n") ==
        "=a.jpg: 1,2,3,4 | b.jpg: | v.mp4: 1,1,1,1 | v.mp4: 2,2,2,2");
}

TEST_CASE_FIXTURE(LabelFiles, "a table's flags, spellings and bad rows") {
  const Truth truth = read("boxes.csv",
                           "image,x,y,width,height,ignore,iscrowd\nd/a.jpg,1,2,3,4,TRUE\n.\\d\\a.jpg,1,2,3,4,0,1\n"
                           "d/a.jpg,1,two,3,4\nd/a.jpg,1,2,3,4,perhaps\nd/a.jpg,1,5,2,5,3,5,4,5\nd/a.jpg,nan,2,3,4\n");
  CHECK(summary(truth) == "d/a.jpg: 1,2,3,4? ! ! ! ! 1,2,3,4*");
  CHECK(truth.images[0].labels[1].origin.ends_with("boxes.csv, line 4"));
  CHECK(truth.images[0].labels[1].problem == "its y is 'two', not a number");
}

TEST_CASE_FIXTURE(LabelFiles, "a table's unit is that of most of its numbers, and the odd row is named") {
  const Truth typo = read("t.csv", "image,left,top,w,h\na,0.1,0.2,0.3,0.4\na,0.1,2,0.3,0.4\n");
  CHECK(summary(typo) == "a: 20,20,60,40 !");
  CHECK(typo.images[0].labels[1].problem.starts_with("it has the number 2,"));
  CHECK(typo.notes.empty());
  CHECK(csv("image,x,y,w,h\na,10,20,30,40\na,0,0,30,40\na,0.1,0.2,0.3,0.4\n") == "a: 10,20,30,40 0,0,30,40 !");
  CHECK(csv("image,x %,y %,w %,h %\na,1,1,1.5,1\na,1,1,250,1\n") == "a: 2,1,3,1 !");
  checkRefused("t.csv", "image,x (%),y (%),w,h\n", {"line 1", "%"});
  CHECK(read("t.csv", "image,x,y,w,h\na,0.1,0.2,0.3,0.4\n").notes.at(0).find("top-left") != std::string::npos);
  CHECK(read("t.csv", "image,x,y,w,h\na,10,20,30,40\n").notes.empty());
}

TEST_CASE_FIXTURE(LabelFiles, "thousands are told from fractions by the other numbers, or refused") {
  CHECK(csv("image;x;y;w;h\na;1.234;2,5;1.234,5;1 000\n") == "a: 1234,2.5,1234.5,1000");
  CHECK(csv("image;x;y;w;h\na;1,234;2,5;3;4\n") == "a: 1.234,2.5,3,4");
  CHECK(csv("image,x,y,w,h\na,\"1,234\",2.5,3,4\n") == "a: 1234,2.5,3,4");
  CHECK(csv("image,x,y,w,h\na,1.234,2,3,4\n") == "a: 1.234,2,3,4");
  checkRefused("t.csv", "image;x;y;w;h\na;1.234;2;3;4\n", {"line 2", "'1.234'", "thousands"});
  checkRefused("t.csv", "image,x,y,w,h\na,\"1,234\",2,3,4\n", {"line 2", "'1,234'"});
}
