title: The adaptive solver on generated data
seeds: 3
plot: [questions, wrong]
panels:
  - title: Overlapping clusters
    truth: {uniform: {items: 1000, clusters: 8, memberships: 2}}
    labeler: [flip=0.05, flip=0.2]

  - title: Heavy overlap
    truth: {iid: {items: 500, clusters: 12, p: 0.3}}
    labeler: flip=0.05

  - title: A long tail, without and with text
    truth: {generated: {items: 1000, clusters: 60, zipf: 1, text: 0.5, seed: [1, 2, 3]}}
    labeler: flip=0.03
    algorithm:
      - {name: adaptive, max-error: 0.02, no-features: true}
      - &bounded {name: adaptive, max-error: 0.02}
    seeds: 1

  - title: Duplicates
    truth: {generated: {items: 1000, duplicates: 100, text: 0.8, seed: [1, 2, 3]}}
    labeler: flip=0.03
    algorithm: *bounded
    seeds: 1

  - title: Correlated errors
    truth: {generated: {items: 1000, clusters: 60, zipf: 1, text: 0.5, text-families: 2, seed: [1, 2, 3]}}
    labeler:
      - "yes=0.8,0.003&similar=0.99,0.3&cluster-effect=0.3&item-effect=0.2"
      - "flip=0.03&families=2,0.6"
    algorithm: *bounded
    seeds: 1
