from collections import Counter

parts, seed = [], 1
for _ in range(3_000_000):
    seed = seed * 48271 % 2147483647
    parts.append(f"w{seed % 200_000} ")
words = "".join(parts).split()
counts, digits = Counter(words), 0
for word in words:
    for c in word:
        if "0" <= c <= "9":
            digits += 1
print(sorted(counts.items(), key=lambda e: (-e[1], e[0]))[0][0], digits)
