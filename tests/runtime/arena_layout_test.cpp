#include "runtime/arena_layout.h"

#include <gtest/gtest.h>

#include "support/draw.h"

namespace gannet::test {
namespace {

TEST(ArenaLayout, AChainNeedsRoomForTwoNeighbours) {
  const std::vector<Lifetime> blocks{{640, 0, 1}, {640, 1, 2}, {640, 2, 3}, {640, 3, 4}};
  EXPECT_EQ(lay_out_arena(blocks).bytes, 1280);
}

TEST(ArenaLayout, BlocksThatLiveTogetherAreApartAndAligned) {
  for_each_draw(200, [](Draw& draw) {
    std::vector<Lifetime> blocks(draw.integer(0, 30));
    for (Lifetime& block : blocks) {
      block.bytes = draw.integer(1, 1000);
      block.first = draw.integer(0, 20);
      block.last = block.first + draw.integer(0, 8);
    }
    const auto [offsets, bytes] = lay_out_arena(blocks);
    for (std::size_t a = 0; a < blocks.size(); ++a) {
      EXPECT_EQ(offsets[a] % 64, 0);
      EXPECT_LE(offsets[a] + blocks[a].bytes, bytes);
      for (std::size_t b = 0; b < a; ++b) {
        EXPECT_TRUE(blocks[a].last < blocks[b].first || blocks[b].last < blocks[a].first ||
                    offsets[a] + blocks[a].bytes <= offsets[b] || offsets[b] + blocks[b].bytes <= offsets[a]);
      }
    }
  });
}

}  // namespace
}  // namespace gannet::test
