[M2] (sparselife)
#R WireWorld
1 0 0 2 1
1 0 0 1 1
2 0 0 1 2
3 0 0 3 0
4 0 4 0 0
@RULE WireWorld
@TABLE
n_states:3
neighborhood:oneDimensional
symmetries:reflect
1,2,1,2
@COLORS
