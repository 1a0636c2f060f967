accuracy: exactt
solver: {substeps: 0, contact_frequncy: 100, contact_margin: -1}
rolling_friction: -0.1
require: {energy_gain: much}
language_version: 2
ball: {type: geometry, subtype: sphere, physics: rigidbody, spinning_friction: -1}
