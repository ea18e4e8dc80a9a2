#pragma once

#include <functional>
#include <string>
#include <vector>

namespace fragsight::test {

/// Makes this process's GL as unforgiving as the specification allows, where llvmpipe and NVIDIA's driver forgive.
/// New textures hold rubbish. A missing barrier, or more than every device must offer, fails the running test.
void makeDriverStrict();

/// The rules that `work` breaks, which then fail no test.
std::vector<std::string> rulesBrokenBy(const std::function<void()>& work);

}  // namespace fragsight::test
