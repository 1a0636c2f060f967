//! A layer that holds only what the simulation did to the bodies of a stage.

use std::io;

use super::layer::{Layer, Prim, Specifier, Value};
use crate::math::Mat4;
use crate::model::Model;
use crate::recording::Recording;

const OPERATOR: &str = "xformOp:transform:simulated";

pub fn motion_layer<'a>(model: &Model, recording: &Recording) -> io::Result<Layer<'a>> {
    let [placed] = &model.stages[..] else {
        return Err(io::Error::other("a layer lies over exactly one USD stage"));
    };
    let (stage, to_stage) = (&placed.stage, placed.map.try_inverse().unwrap_or_default());
    let code = |frame: usize| {
        stage.clock.start_code + model.clock.frame_time(frame) * stage.clock.codes_per_second
    };
    let mut root = Prim::default();
    for (thing, (at, authored)) in
        stage.things.iter().zip(&placed.bodies).filter_map(|(thing, body)| Some((thing, (*body)?)))
    {
        let (body, states) = (&model.bodies[at], &recording.bodies[at]);
        if !body.is_dynamic() && states.iter().all(|state| state.pose == authored) {
            continue;
        }
        let within_body = Mat4::new_nonuniform_scaling(&body.scale)
            * authored.inverse().to_homogeneous()
            * placed.map
            * thing.world;
        // Under a parent that moves, its transform is given in the world.
        let to_parent = thing.parent_world.and_then(|parent| parent.try_inverse());
        let local = |frame: usize| {
            to_parent.unwrap_or(Mat4::identity())
                * to_stage
                * states[frame].pose.to_homogeneous()
                * within_body
        };
        let prim = thing.path.split('/').skip(1).fold(&mut root, over);
        prim.key(
            "matrix4d",
            OPERATOR,
            (0..recording.frames).map(|frame| (code(frame), Value::Matrix(local(frame)))),
        );
        let order =
            to_parent.is_none().then_some("!resetXformStack!").into_iter().chain([OPERATOR]);
        prim.set("token[]", "xformOpOrder", Value::Tokens(order.map(str::to_owned).collect()))
            .is_uniform = true;
    }
    // These count only in the layer that is opened, not in those under it.
    let mut metadata = vec![
        ("upAxis", Value::Token(format!("{:?}", stage.up))),
        ("metersPerUnit", Value::Double(stage.meters_per_unit)),
        ("kilogramsPerUnit", Value::Double(stage.kilograms_per_unit)),
        ("startTimeCode", Value::Double(code(0))),
        ("endTimeCode", Value::Double(code(recording.frames - 1))),
        ("timeCodesPerSecond", Value::Double(stage.clock.codes_per_second)),
    ];
    metadata.extend(stage.default_prim.as_deref().map(|name| ("defaultPrim", Value::token(name))));
    Ok(Layer {
        metadata,
        sublayer: Some(stage.path.to_string_lossy().replace('\\', "/")),
        prims: root.children,
    })
}

/// Things come in the order of a walk, so a child that is there already is the last.
fn over<'p, 'a>(parent: &'p mut Prim<'a>, name: &str) -> &'p mut Prim<'a> {
    if parent.children.last().is_none_or(|last| last.name != name) {
        parent.children.push_mut(Prim::new("", name)).specifier = Specifier::Over;
    }
    let last = parent.children.len() - 1;
    &mut parent.children[last]
}
