[M2] (sparselife)
#R Fuse
#G 2
#C sparselife checkpoint 1 f2abdf3cd5a9da674a79b8cc317a508d+0fc9d82c590604a2 {}
1 0 0 2 2
1 0 0 2 1
2 0 0 1 2
1 0 0 1 0
2 0 0 4 0
3 0 0 3 5
4 0 6 0 0
#C sha256 62a293c7668ce9b295938be38a851a25838ac78c270baa53eb8b13172de6b47d
