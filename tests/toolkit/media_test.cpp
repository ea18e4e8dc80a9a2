#include "tests/support/support.hpp"
#include "toolkit/media/frame_numbering.hpp"
#include "toolkit/media/urls.hpp"

using namespace fragsight;

TEST_CASE("a URL is shown without its secrets, however they were typed") {
  for (const auto& [url, shown] : std::initializer_list<std::pair<const char*, const char*>>{
           {"rtsp://admin:hunter2@cam:554/a", "rtsp://admin:***@cam:554/a"},
           {"rtsp://admin:p@ss/w#rd@cam/a", "rtsp://admin:***@cam/a"},
           {"rtsp://me@work:hunter2@cam/a", "rtsp://me@work:***@cam/a"},
           {"http://cam/v.cgi?user=a&Password=hunter2&size=1", "http://cam/v.cgi?user=a&Password=***&size=1"},
           {"http://cam/v?loginuse=a&loginpas=hunter2", "http://cam/v?loginuse=a&loginpas=***"},
           {"http://cam/v?u=a&p=hunter2&crop=1", "http://cam/v?u=a&p=***&crop=1"},
           {"rtsp://cam/user=a_password=hunter_2_channel=2.sdp", "rtsp://cam/user=a_password=***_channel=2.sdp"},
           {"rtsp://cam/user=admin_password=hunter2", "rtsp://cam/user=admin_password=***"},
           {"srt://cam:9000?passphrase=hunter2", "srt://cam:9000?passphrase=***"},
           {"rtsp://admin@cam:554/a", "rtsp://admin@cam:554/a"},
           {"http://cam:8080/a.mjpg", "http://cam:8080/a.mjpg"}})
    CHECK(media::withoutPassword(url) == shown);
  CHECK(media::isUrl("RTSP://cam"));
  CHECK_FALSE(media::isUrl("photos/http://a.png"));
}

TEST_CASE("frames keep their numbers past any run of lost ones, and a gap with no damage near is none") {
  cv::RNG random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const bool refused = trial % 2 == 0;
    const int first = random.uniform(1, 40);
    const int end = first + random.uniform(1, refused ? 5 : 60);
    // Milliseconds at 30 a second, with a pause of the camera's own well after the damage.
    const auto timeOf = [&](int frame) { return cvRound(frame * 1000 / 30.0) + (frame > end + 50 ? 700 : 0); };
    media::FrameNumbering numbering(1000 / 30.0);
    int index = 0;
    for (int sent = 0; sent < 180; ++sent) {
      const bool lost = sent >= first && sent < end;
      if (!lost || refused) numbering.sent(timeOf(sent), !refused && sent == end);
      if (lost && refused) numbering.refused();
      // The decoder holds three frames back.
      if (const int shown = sent - 3; shown >= 0 && (shown < first || shown >= end)) {
        index += numbering.lostBefore(timeOf(shown));
        REQUIRE(index++ == shown);
        REQUIRE_FALSE(numbering.takeUnexplained(false));
      }
    }
  }
}
