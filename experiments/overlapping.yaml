title: "Same-cluster querying for overlapping clusters: Figure 2"
description: >
  The five panels of Figure 2 in Huleihel, Mazumdar, Médard and Pal (NeurIPS 2019, Appendix L).
  In (a) to (c) the triangles method runs at the smallest sample that recovers every membership in 4 runs of 5.
seeds: 5
algorithm:
  - adaptive
  - {name: triangles, search: {over: sample, share: 0.8, from: 100, tolerance: 0.1}}
plot: questions
panels:
  - title: (a) Questions against items
    truth:
      uniform: {items: [500, 1000, 2000, 4000], clusters: 8, memberships: 2}

  - title: (b) Questions against clusters
    truth:
      uniform: {items: 4000, clusters: [7, 8, 10, 12], memberships: 2}

  - title: (c) Questions against noise
    truth:
      uniform: {items: 2000, clusters: 7, memberships: 2}
    labeler: [flip=0, flip=0.05, flip=0.1, flip=0.15]

  - title: (d) Right and wrong inferences at a sample of 400
    description: The number of shared clusters is inferred for each of the sample's 79,800 pairs, before any repair.
    truth:
      uniform: {items: 1000, clusters: 8, memberships: 2}
    labeler: [flip=0, flip=0.05, flip=0.1, flip=0.15, flip=0.2, flip=0.25, flip=0.3]
    algorithm: {name: triangles, sample: 400}
    plot: [inferences, wrong]

  - title: (e) Triangle counts when the noise is not known
    description: The counts fall into three groups, for pairs that share no cluster, one and two.
    truth:
      uniform: {items: 2000, clusters: 7, memberships: 2}
    algorithm: {name: triangles-blind, sample: 2000, tell: [clusters, memberships]}
    seeds: 1
    plot: triangle-counts
