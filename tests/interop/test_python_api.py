"""The installed Python package: scenes from dicts, layers, twins on a cluster, and stepping."""

import os
import pickle
import signal
import threading

import numpy as np
import pytest
from distributed import Client, LocalCluster

import simkiln
import simkiln.cluster

BALL = {"type": "geometry", "subtype": "sphere", "physics": "rigidbody", "mass": 2}
SCENE = {
    "parent_config": "studio",
    "variants": 4,
    "simulation_time": 0.6,
    "fps": 5,
    "screen_width": 32,
    "screen_height": 24,
    "render": {"quality": "draft"},
    "splits": {"train": 0.5, "test": 0.5},
    "outcomes": {"lands": {"touch": ["ball", "floor"]}},
    "twins": {"moon": {"gravity": 1.62}},
    "ball": {
        **BALL,
        "color": {"distribution_type": "color"},
        "transform_operators": [{"translate": np.array([0, 0, 1.5])}],
    },
    "push": {"type": "force", "target": "ball", "force": (1, 0, 0), "space": "world"},
}
LAYERS = "rgb depth normal instance semantic flow backward_flow object_coordinates tracks forces".split()


def test_layers_in_memory_are_those_of_a_dataset_that_a_cluster_baked(tmp_path):
    scene = pickle.loads(pickle.dumps(simkiln.Scene(SCENE)))
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        assert simkiln.cluster.bake(client, scene, tmp_path, chunk=1, formats=["npz", *LAYERS]).baked == 4
    for twin in [None, "moon"]:
        dataset = simkiln.Dataset(tmp_path, layers=LAYERS, split="test", twin=twin)
        assert [item["variant"] for item in dataset] == [1, 3]
        stored, clip = dataset.clip(1), scene.simulate(3, layers=LAYERS, twin=twin)
        assert stored.arrays.keys() == clip.arrays.keys() and clip["rgb"].shape == (4, 24, 32, 3)
        for key, array in clip.arrays.items():
            np.testing.assert_array_equal(stored[key], array, key, strict=True)
        assert (stored.outcomes, stored.split) == (clip.outcomes, "test")
        assert dataset[0]["outcomes/lands"] == (twin is None)
    assert scene.bake(tmp_path, formats="captions", where="split == 'train'", variants=[0, 1]).baked == 1
    with pytest.raises(simkiln.SceneError, match="only made as files"):
        scene.simulate(layers="bop")


def test_a_mistake_in_a_dict_is_shown_in_place():
    with pytest.raises(simkiln.SceneError, match='"mass": -1'):
        simkiln.Scene({"ball": {**BALL, "mass": -1}}).simulate()


def test_stepping_gives_the_baked_motion_and_takes_commands():
    scene = simkiln.Scene(
        {
            **SCENE,
            "flag": {
                "type": "softbody",
                "preset": "cotton",
                "cells": 4,
                "transform_operators": [{"translate": [4, 0, 3]}],
            },
        }
    )
    simulation, clip = scene.start(), scene.simulate()
    simulation.pin_particle("flag", 0)
    held = simulation.softbody_position("flag", 0)
    simulation.step(round(0.6 / simulation.step_length))
    assert np.allclose(
        simulation.state("ball").position,
        clip["rigid/position"][-1, simulation.bodies.index("ball")],
        atol=1e-6,
    )
    assert simulation.outcomes == {"lands": clip.outcomes["lands"]["time"]}
    assert [set(contact.bodies) for contact in simulation.contacts()] == [{"ball", "floor"}]
    assert np.allclose(simulation.softbody_position("flag", 0), held)
    simulation.patch_softbody("flag", {"friction": 0.125})
    assert simulation.get_softbody("flag")["friction"] == 0.125

    simulation.set_pose("ball", [0, 0, 5])
    simulation.set_velocity("ball", np.zeros(3), np.zeros(3))
    simulation.set_force("ball", [-1, 4, 2 * 9.81])
    simulation.step(round(1 / simulation.step_length))
    assert np.allclose(simulation.state("ball").position, [0, 1, 5], atol=0.01)
    with pytest.raises(simkiln.SceneError, match="did you mean `ball`"):
        simulation.state("bal")


def test_ctrl_c_stops_stepping_and_simulating():
    endless = {
        "simulation_time": 3000,
        "fps": 1,
        "flag": {"type": "softbody", "preset": "cotton", "cells": 40, "pinned": [0]},
    }
    scene = simkiln.Scene(endless)
    simulation = scene.start()
    for work in [lambda: simulation.step(10**9), scene.simulate]:
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            work()
    assert 0 < simulation.time < 3000
