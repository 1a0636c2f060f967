simulation_time: 0
accuracy: 0.4
steps_per_second: 60
solver: {steps_per_second: 120, substeps: 2, contact_frequency: 100}
ball: {type: geometry, subtype: sphere, rolling_friction: 0.1}
