title: The adaptive solver's cells of the experiments overlapping and comparison
seeds: 3
plot: questions
panels:
  - truth: {uniform: {items: [500, 1000, 2000, 4000], clusters: 8, memberships: 2}}
  - truth: {uniform: {items: 4000, clusters: [7, 10, 12], memberships: 2}}
  - truth: {uniform: {items: 2000, clusters: 7, memberships: 2}}
    labeler: [flip=0, flip=0.05, flip=0.1, flip=0.15]
  - truth: {planted: [800, 200, 80, 20]}
    labeler: yes=0.7,0.3
    algorithm: {name: adaptive, min-cluster: 20}
  - truth: {planted: [800, 200, 50, 50]}
    labeler: ["yes=0.7,0.1", "yes=0.7,0.3"]
  - truth: {planted: [3200, 800, 200, 200, 50, 50]}
    labeler: yes=0.8,0.2
    algorithm: {name: adaptive, min-cluster: 50}
  - truth: {uniform: {items: 1000, clusters: 10, memberships: 1}}
  - truth: {uniform: {items: 1000, clusters: 8, memberships: 3}}
    labeler: counts
  - truth: {iid: {items: 1500, clusters: 3, p: 0.3}}
  - truth: {uniform: {items: 1500, clusters: 4, memberships: 1}}
    labeler: sigma=0.5
  - truth: {planted: [400, 300, 300]}
    labeler: yes=0.8,0.2
