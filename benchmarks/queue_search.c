/* The plain search that `pipeline search` is measured against: classic, four pegs, one thread,
 * a queue and a bitmap. Prints the size of each layer. Usage: queue_search DISCS (at most 15). */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 0;
    if (n < 1 || n > 15) return 2;
    uint64_t states = 1ull << 2 * n, ring = (1ull << 27) - 1, head = 0, tail = 1;
    uint32_t low_bits = 0x55555555u & (states - 1);
    uint64_t *seen = calloc(states / 64 + 1, 8);
    uint32_t *queue = calloc(ring + 1, 4);
    seen[0] = 1;
    while (head < tail) {
        printf("%llu\n", (unsigned long long)(tail - head));
        for (uint64_t end = tail; head < end; head++) {
            uint32_t state = queue[head & ring];
            int top[4]; /* Where each peg's top disc has its two bits; 31 if there is none. */
            for (uint32_t peg = 0; peg < 4; peg++) {
                uint32_t other = state ^ peg * low_bits;
                top[peg] = __builtin_ctz((~(other | other >> 1) & low_bits) | 1u << 31);
            }
            for (uint32_t a = 0; a < 4; a++)
                for (uint32_t b = 0; b < 4; b++) {
                    if (top[a] >= top[b]) continue;
                    uint32_t next = state ^ (a ^ b) << top[a];
                    if (seen[next >> 6] >> (next & 63) & 1) continue;
                    seen[next >> 6] |= 1ull << (next & 63);
                    queue[tail++ & ring] = next;
                }
        }
    }
    return 0;
}
