// Go's assembler lacks these instructions. Each works on four float32 lanes, and takes the numbers of its registers,
// with the destination last.

#define NEON(code, n, m, d) WORD $((code) | ((m)<<16) | ((n)<<5) | (d))

// d = n op m
#define ADD4(n, m, d) NEON(0x4E20D400, n, m, d)
#define SUB4(n, m, d) NEON(0x4EA0D400, n, m, d)
#define MUL4(n, m, d) NEON(0x6E20DC00, n, m, d)
#define DIV4(n, m, d) NEON(0x6E20FC00, n, m, d)
#define MAX4(n, m, d) NEON(0x4E20F400, n, m, d)

// d += n·m, d -= n·m, and d += n times one lane of m.
#define MLA4(n, m, d) NEON(0x4E20CC00, n, m, d)
#define MLS4(n, m, d) NEON(0x4EA0CC00, n, m, d)
#define MLALANE(n, m, lane, d) NEON(0x4F801000 | (((lane)&1)<<21) | (((lane)>>1)<<11), n, m, d)

// PAIRS sets d to the sums of neighbouring lanes of n and then of m. TOTAL leaves the sum of a register in all its lanes.
#define PAIRS(n, m, d) NEON(0x6E20D400, n, m, d)
#define TOTAL(d) PAIRS(d, d, d); PAIRS(d, d, d)

// GREATEST sets the first lane of d to the greatest of n.
#define GREATEST(n, d) NEON(0x6E30F800, n, 0, d)

#define TOFLOAT(n, d) NEON(0x4E21D800, n, 0, d)
#define TONEAREST(n, d) NEON(0x4E21A800, n, 0, d)

// EXPONENT shifts signed integers right by the 23 bits of a fraction.
#define EXPONENT(n, d) NEON(0x4F290400, n, 0, d)

#define COPY(n, d) NEON(0x4EA01C00, n, n, d)
#define ZERO(d) NEON(0x6E201C00, d, d, d)
#define ZERO4(d) ZERO(d); ZERO((d)+1); ZERO((d)+2); ZERO((d)+3)

// NEXTROW points to at the row of the matrix whose number is at numbers, and moves on. R8 is a row's size in bytes.
#define NEXTROW(numbers, matrix, to) MOVW.P 4(numbers), to; MADD R8, matrix, to, to
