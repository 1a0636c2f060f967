# The boxes of pile1000, with every second layer shifted so that all interlock.
simkiln:
  parent_config: pile1000
  stagger: 0.125
