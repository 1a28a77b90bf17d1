import math


class Circle:
    def __init__(self, r):
        self.r = r

    def area(self):
        return math.pi * self.r * self.r


class Rect:
    def __init__(self, w, h):
        self.w, self.h = w, h

    def area(self):
        return self.w * self.h


class Named(Rect):
    name = "n"


shapes = [s for i in range(1000) for s in (Circle(float(i)), Rect(float(i), 2.0), Named(3.0, float(i)))]
total, circles = 0.0, 0
for _ in range(10_000):
    for s in shapes:
        total += math.sqrt(s.area())
        if isinstance(s, Circle):
            circles += 1
print(int(total / 1e6), circles)
