"""A catalyst search: where does an eater change a Herschel's course, and come out whole?"""

from itertools import product

import sparselife as sl

GENERATIONS = 40
herschel, eater = sl.Pattern("herschel"), sl.Pattern("eater")
soon, undisturbed = herschel.advance(4), herschel.advance(GENERATIONS)

found = []
for turn, x, y in product(sl.TRANSFORMS, range(-12, 12), range(-12, 12)):
    catalyst = eater.transform(turn).at(x, y)
    start = herschel | catalyst
    if start.advance(4) != soon | catalyst:
        continue  # They are too close to begin with.
    end = start.advance(GENERATIONS)
    if not catalyst <= end or end == undisturbed | catalyst:
        continue  # The eater was destroyed, or never reached.
    # The bound on the period is what makes this call quick.
    objects = sl.objects(end, max_period=16)
    if any((it.name, it.x, it.y) == ("eater 1", x, y) for it in objects):
        found.append((start, catalyst))
        print(
            f"{turn:>12} at {x:3},{y:3} leaves",
            *(it.name or it.apgcode for it in objects),
            sep="  ",
        )
