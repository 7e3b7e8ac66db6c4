title: Every published method against the adaptive solver
description: >
  Each method runs on instances of its own model, is told all that its paper assumes, and where it has a sample
  gets the smallest that is exact in 4 runs of 5. The adaptive solver gets the same instances and is told nothing,
  except to look further where a cluster lies below its default resolution. On the experiments of Ailon et al.,
  whose methods take the clusters to be disjoint, it also runs told just that.
seeds: 5
plot: questions
panels:
  - title: A partition, no noise
    truth:
      uniform: {items: 1000, clusters: 10, memberships: 1}
    algorithm:
      - adaptive
      - {name: disjoint, search: &smallest {over: sample, share: 0.8, tolerance: 0.1}}

  - title: Answers that count the shared clusters
    truth:
      uniform: {items: 1000, clusters: 8, memberships: 3}
    labeler: counts
    algorithm: [adaptive, {name: direct, search: *smallest}]

  - title: Two clusters an item, no noise
    truth:
      uniform: {items: 1000, clusters: 8, memberships: 2}
    algorithm: [adaptive, {name: [cliques, triangles], search: *smallest}]

  - title: Two clusters an item, flipped answers
    truth:
      uniform: {items: 2000, clusters: 7, memberships: 2}
    labeler: flip=0.05
    algorithm:
      - adaptive
      - {name: triangles, search: *smallest}
      - {name: triangles-blind, tell: [clusters, memberships], search: *smallest}

  - title: Independent memberships
    truth:
      iid: {items: 1500, clusters: 3, p: 0.3}
    algorithm: [adaptive, {name: triangles-iid, search: *smallest}]

  - title: Dithered answers
    truth:
      uniform: {items: 1500, clusters: 4, memberships: 1}
    labeler: sigma=0.5
    algorithm: [adaptive, {name: triangles-dithered, search: *smallest}]

  - title: A noisy partition into large clusters
    truth: {planted: [400, 300, 300]}
    labeler: yes=0.8,0.2
    algorithm:
      - adaptive
      - {name: convex, tell: noise, kappa: 1, search: &rate {over: rho, share: 0.8, from: 0.05, to: 1, tolerance: 0.1}}

  - title: Experiment 1 of Ailon et al.
    truth: {planted: [800, 200, 80, 20]}
    labeler: yes=0.7,0.3
    algorithm:
      - {name: adaptive, min-cluster: 20}
      - &disjoint {name: adaptive, min-memberships: 1, max-memberships: 1}
      - &peel {name: peel, tell: noise, search: *rate}
      - &active {name: peel-active, tell: noise}

  - title: Experiment 2 of Ailon et al.
    truth: {planted: [800, 200, 50, 50]}
    labeler: yes=0.7,0.1
    algorithm: [adaptive, *disjoint, *peel, *active]

  - title: Experiment 3 of Ailon et al.
    truth: {planted: [800, 200, 50, 50]}
    labeler: yes=0.7,0.3
    algorithm: [adaptive, *disjoint, *peel, *active]

  - title: Experiment 3A of Ailon et al.
    truth: {planted: [3200, 800, 200, 200, 50, 50]}
    labeler: yes=0.8,0.2
    algorithm: [{name: adaptive, min-cluster: 50}, *disjoint, *active]
    seeds: 3
