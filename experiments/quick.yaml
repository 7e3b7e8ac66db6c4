title: A quick tour
description: >
  The adaptive solver, which is told nothing, beside published methods that are told the number of clusters,
  the memberships and the noise. The instances are small, so that it ends within a minute.
seeds: 3
panels:
  - title: Overlapping clusters, no noise
    truth:
      uniform: {items: [400, 600, 800], clusters: 7, memberships: 2}
    algorithm:
      - adaptive
      - {name: triangles, search: {over: sample, from: 100, tolerance: 0.2}}
    plot: questions

  - title: Overlapping clusters, noisy answers
    truth:
      uniform: {items: 500, clusters: 7, memberships: 2}
    labeler: [flip=0, flip=0.05, flip=0.1, flip=0.2]
    algorithm: adaptive

  - title: A noisy partition
    truth:
      planted: [200, 100, 60]
    labeler: yes=0.9,0.1
    algorithm: [adaptive, peel, peel-active]
