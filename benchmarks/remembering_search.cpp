// The search that remembers its parts, written plainly: one thread, no symmetry, nothing forgotten.
// Usage: remembering_search MOVES N, as in `12,23,34,41 50`, for four pegs that can all be reached.
// For each n up to N it prints the fewest moves from the tower on peg 1 to those on 2, 3 and 4.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unordered_map>
#include <vector>

constexpr int64_t FAR = INT64_MAX / 2;
constexpr int PAIRS[6][2] = {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}};
constexpr int OTHERS[6][2] = {{2, 3}, {1, 3}, {1, 2}, {0, 3}, {0, 2}, {0, 1}};

// Node 0 reaches no gate, and node 1 is the one gate of no discs.
struct Depths {
    int64_t node = 0, offset = FAR;
    bool operator==(const Depths &other) const = default;
    Depths plus(int64_t more) const { return node ? Depths{node, offset + more} : *this; }
};
struct Node {
    Depths child[2];
    int64_t greatest;
};
using Gates = std::array<Depths, 6>;
using Key = std::array<int64_t, 3>;
struct Hash {
    size_t operator()(const Key &key) const noexcept {
        uint64_t hash = 0;
        for (int64_t word : key) hash = (hash ^ hash >> 29 ^ word) * 0x9E3779B97F4A7C15;
        return hash;
    }
};

std::vector<Node> nodes = {{{}, FAR}, {{}, 0}};
std::unordered_map<Key, int64_t, Hash> unique, leasts;
std::unordered_map<int64_t, Gates> spreads;
bool allowed[4][4];
std::vector<int> pairs;  // Those between which a move is allowed

Depths child(Depths f, int i) { return nodes[f.node].child[i].plus(f.offset); }

Depths join(Depths f, Depths g) {
    if (!f.node && !g.node) return {};
    int64_t offset = std::min(f.offset, g.offset);
    f = f.plus(-offset), g = g.plus(-offset);
    auto [place, is_new] = unique.try_emplace({f.node, g.node, f.offset - g.offset}, nodes.size());
    if (is_new) {
        int64_t greatest =
            std::max(f.offset + nodes[f.node].greatest, g.offset + nodes[g.node].greatest);
        nodes.push_back({{f, g}, std::min(greatest, FAR)});
    }
    return {place->second, offset};
}

Depths least(Depths f, Depths g) {
    if (g.offset < f.offset) std::swap(f, g);
    if (!g.node || f.node == g.node || f.offset + nodes[f.node].greatest <= g.offset) return f;
    Key key = {f.node, g.node, g.offset - f.offset};
    if (auto known = leasts.find(key); known != leasts.end()) return {known->second, f.offset};
    Depths result = join(least(child(f, 0), child(g, 0)), least(child(f, 1), child(g, 1)));
    leasts[key] = result.node;
    return result;
}

Gates spread(int pair, Depths f) {
    Gates gates;
    if (f.node <= 1) return gates.fill(f), gates;
    int64_t key = 6 * f.node + pair;
    if (!spreads.contains(key)) {
        Gates parts[4];
        bool due[4][6] = {};
        auto enter = [&](int peg, int by, Depths depths) {
            Gates found = spread(by, depths);
            for (int each : pairs) {
                Depths better = least(parts[peg][each], found[each]);
                if (better != parts[peg][each]) parts[peg][each] = better, due[peg][each] = true;
            }
        };
        for (int i : {0, 1}) enter(OTHERS[pair][i], pair, child({f.node, 0}, i));
        while (true) {
            int a = -1, b = 0, by = 0;
            for (int each : pairs)
                for (int i : {0, 1}) {
                    int from = PAIRS[each][i], to = PAIRS[each][1 - i];
                    if (allowed[from][to] && due[from][each] &&
                        (a < 0 || parts[from][each].offset < parts[a][by].offset))
                        a = from, b = to, by = each;
                }
            if (a < 0) break;
            due[a][by] = false;
            Depths offer = parts[a][by].plus(1);
            if (least(parts[b][by], offer) != parts[b][by]) enter(b, by, offer);
        }
        for (int each : pairs)
            gates[each] = join(parts[OTHERS[each][0]][each], parts[OTHERS[each][1]][each]);
        spreads[key] = gates;
    }
    gates = spreads[key];
    for (Depths &each : gates) each = each.plus(f.offset);
    return gates;
}

// A pair of whose gates the tower on a peg is one, and which child stands for that peg.
std::pair<int, int> gate_of(int peg) {
    for (int pair : pairs)
        for (int i : {0, 1})
            if (OTHERS[pair][i] == peg) return {pair, i};
    exit(2);
}

int main(int, char **words) {
    for (char *move = strtok(words[1], ","); move; move = strtok(nullptr, ","))
        allowed[move[0] - '1'][move[1] - '1'] = true;
    for (int pair = 0; pair < 6; pair++)
        if (auto [a, b] = PAIRS[pair]; allowed[a][b] || allowed[b][a]) pairs.push_back(pair);
    auto [start, side] = gate_of(0);
    Depths tower = {1, 0};
    for (int n = 1; n <= atoi(words[2]); n++) {
        tower = side ? join({}, tower) : join(tower, {});
        Gates gates = spread(start, tower);
        for (int peg = 1; peg < 4; peg++) {
            auto [pair, i] = gate_of(peg);
            Depths f = gates[pair];
            while (f.node > 1) f = child(f, i);
            printf("%lld%c", (long long)f.offset, peg < 3 ? ' ' : '\n');
        }
    }
    fflush(stdout);
    _Exit(0);  // Freeing the maps is no part of the search.
}
