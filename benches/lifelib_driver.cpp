// Advances a pattern with lifelib, and prints its population modulo 2^30 + 3. The headers are
// generated for its rule, whose cells take PLANES bits.
//
//   lifelib_driver tiles|utiles FILE.rle GENERATIONS
//   lifelib_driver hash|stream FILE.mc GENERATIONS
#include <cstdint>
#include <fstream>
#include <iostream>
#include <string>

#include "pattern2.h"
#include "streamlife.h"
#include "upattern.h"

namespace {

constexpr uint64_t kMegabytes = 4000;

template <class Plane>
uint64_t on_tiles(const std::string& path, uint64_t generations) {
    // The tile engine takes bare runs, so the comments and the header line are skipped.
    std::ifstream rle(path);
    std::string line, runs;
    while (std::getline(rle, line) && line.rfind("x", 0) != 0) {}
    std::getline(rle, runs, '\0');

    Plane plane;
    plane.insertPattern(runs);
    plane.advance(0, 0, generations);
    return plane.totalPopulation();
}

template <class Tree>
uint64_t on_quadtree(const std::string& path, uint64_t generations) {
    Tree nodes(kMegabytes);
    return apg::pattern(&nodes, path).advance(generations).totalPopulation();
}

}  // namespace

int main(int argc, char** argv) {
    const std::string engine = argc == 4 ? argv[1] : "";
    const auto advance = engine == "tiles"    ? on_tiles<apg::upattern<apg::VTile28, 28>>
                         : engine == "utiles" ? on_tiles<apg::upattern<apg::UTile<PLANES, PLANES>, 16>>
                         : engine == "hash"   ? on_quadtree<apg::lifetree<uint32_t, 1>>
                         : engine == "stream" ? on_quadtree<apg::streamtree<uint32_t, 1>>
                                              : nullptr;
    if (!advance) {
        std::cerr << "usage: lifelib_driver tiles|utiles|hash|stream FILE GENERATIONS\n";
        return 2;
    }
    std::cout << advance(argv[2], std::stoull(argv[3])) << '\n';
}
