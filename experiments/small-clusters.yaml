title: "Breaking the small cluster barrier: experiments 1 to 4"
description: >
  The experiments of Ailon, Chen and Xu (ICML 2013), with the solution K of the convex program at each step.
  The methods are told the chances of a yes, as in the paper. The paper has 20 seeds where this file has 5.
seeds: 5
plot: [steps, questions]
panels:
  - title: "Experiment 1: peeling, with all pairs asked"
    description: The paper reports 18 exact runs of 20.
    truth: {planted: [800, 200, 80, 20]}
    labeler: yes=0.7,0.3
    algorithm: {name: peel, tell: noise}
    marks: {the paper's run: 604450}

  - title: "Experiment 2: peeling, with 30% of the pairs asked"
    description: The paper reports 14 exact runs of 20.
    truth: {planted: [800, 200, 50, 50]}
    labeler: yes=0.7,0.1
    algorithm: {name: peel, tell: noise, params: {rho: 0.3}}
    marks: {the paper's run: 181335}

  - title: "Experiment 3: asking more of what is left"
    description: The paper reports 20 exact runs of 20.
    truth: {planted: [800, 200, 50, 50]}
    labeler: yes=0.7,0.3
    algorithm: {name: peel-active, tell: noise}
    marks: {the paper's run: 132583}

  - title: "Experiment 3A: the same on 4,500 items"
    description: The paper shows one run.
    truth: {planted: [3200, 800, 200, 200, 50, 50]}
    labeler: yes=0.8,0.2
    algorithm: {name: peel-active, tell: noise}
    marks: {the paper's run: 1544001}
    seeds: 1

  - title: "Experiment 4: a cluster of middling size spoils the solution"
    description: One solve, which is not meant to be exact. In the paper the largest cluster comes out clean, the second garbled and the rest as zeros.
    truth: {planted: [500, 150, 70, 30]}
    labeler: yes=0.8,0.2
    algorithm: {name: convex, tell: noise, kappa: 1, params: {rho: 0.12}}
    seeds: 1
    plot: steps
