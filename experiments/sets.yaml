title: Sets and a reviewer
description: What larger questions save in reading, and what a reviewer removes of errors that repeat.
seeds: 5
panels:
  - title: Set size
    description: A set size of 2 is a pair. A listed name counts as 0.3 of an item.
    truth:
      - planted: [50, 50, 50, 50, 50, 50, 50, 50, 50, 50]
      - uniform: {items: 500, clusters: 8, memberships: 2}
    labeler: [misplace=0, misplace=0.05&flip=0.05]
    algorithm: {set-size: [2, 6, 12, 30], max-error: 0.01}
    plot: [{show: items-shown, against: set-size}, {show: wrong, against: set-size}]
  - title: A reviewer
    description: The first labeler guesses on a tenth of the items, and the reviewer never errs.
    truth: {planted: [50, 50, 50, 50, 50, 50]}
    labeler: "flip=0.05&hard=0.1,0.5"
    algorithm:
      - adaptive
      - {reviewer: flip=0, review-budget: [50, 200]}
    plot: [wrong, review-questions]
