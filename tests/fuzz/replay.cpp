#include <fstream>
#include <iostream>
#include <iterator>
#include <span>
#include <vector>

#include "fuzz/fuzz.h"

// NOLINTNEXTLINE(bugprone-exception-escape): one that escapes is a finding.
int main(int argc, char** argv) {
  for (const char* path : std::span{argv + 1, argv + argc}) {
    std::cout << path << '\n' << std::flush;
    std::ifstream file{path, std::ios::binary};
    if (!file) return 1;
    const std::vector<std::uint8_t> bytes{std::istreambuf_iterator{file}, {}};
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
  }
}
