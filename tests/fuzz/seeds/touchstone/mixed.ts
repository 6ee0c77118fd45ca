[Version] 2.0
# Hz S DB R 50
[Number of Ports] 4
[Number of Frequencies] 1
[Reference] 75 75
75 75
[Matrix Format] Lower
[Mixed-Mode Order] D1,3 D2,4 C1,3 C2,4
[Network Data]
431250 -20 0
-30 10 -20 0
-60 0 -60 0 -10 0
-60 0 -60 0 -9 0 -10 0
[End]
