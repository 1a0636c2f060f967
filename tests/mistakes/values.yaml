k: 2
a: {type: geometry, subtype: cube, size: "$[/k]^2"}
b: {type: geometry, subtype: cube, size: "sine($[/k])"}
c: {type: geometry, subtype: cube, size: 2 m}
d: {type: geometry, subtype: cube, size: 1/3}
e: {type: geometry, subtype: cube, size: .nan}
f: {type: geometry, subtype: cube, size: "${k}"}
g: {type: geometry, subtype: cube, size: {start: 1, end: 2}}
h: {type: geometry, subtype: cube, color: [255, 128, 0]}
i: {type: geometry, subtype: cube, color: crimsn}
l: {type: geometry, subtype: cube, color: [1, 0, 0, 1]}
j:
  type: geometry
  subtype: cube
  color: #ff0000
  physics: static
  tracked: maybe
  label: no
