[M2] (sparselife)
#R Large
#G 1
#C sparselife checkpoint 1 e7c32a278cd3273f4785a84647f66852+0f686ba93fe05278 {}
1 0 0 2 1
1 0 0 2 0
2 0 0 1 2
3 0 0 3 0
1 2 1 2 1
1 2 0 2 0
2 5 6 0 0
3 7 0 0 0
4 0 4 0 8
#C sha256 7a7b90badb62f0b7048d4efb4f089fa9ffcf44b0bcb390a542abce502e9fac3f
