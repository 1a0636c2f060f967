a:
  type: particles
  position: ["t", "2 * radius", "sin"]
  forces:
  - vec: ["-x * (1 + t", "sinn(t)", "max()"]
  - vec: ["0,5 * x", "x $ y", ""]
b: {type: particles, number: 3, mass: 1 - i}
