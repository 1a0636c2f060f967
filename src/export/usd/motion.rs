//! A layer that holds only what the simulation did to the bodies of a stage.

use std::io;
use std::path::Path;

use super::layer::{Layer, Prim, Specifier, Value};
use crate::animated::{AnimatedScene, StageMotion};
use crate::paths;

const OPERATOR: &str = "xformOp:transform:simulated";

/// It names the stage by its path from `folder`, or by its absolute path if there is none.
pub fn motion_layer<'a>(scene: &AnimatedScene, folder: Option<&Path>) -> io::Result<Layer<'a>> {
    let Some(StageMotion { stage, prims }) = scene.stage_motion() else {
        return Err(io::Error::other("a layer lies over exactly one USD stage"));
    };
    let code = |frame: usize| {
        stage.timeline.start_code
            + scene.summary.timeline.frame_time(frame) * stage.timeline.codes_per_second
    };
    let mut root = Prim::default();
    for motion in prims {
        for path in motion.instanceable_ancestors {
            path.split('/').skip(1).fold(&mut root, over).stops_instancing = true;
        }
        let prim = motion.path.split('/').skip(1).fold(&mut root, over);
        let keys = (0..).map(code).zip(motion.transforms.into_iter().map(Value::Matrix));
        prim.key("matrix4d", OPERATOR, keys);
        let order = motion.is_in_world.then_some("!resetXformStack!").into_iter().chain([OPERATOR]);
        prim.set("token[]", "xformOpOrder", Value::Tokens(order.map(str::to_owned).collect()))
            .is_uniform = true;
    }
    // These count only in the layer that is opened, not in those under it.
    let units = stage.units.unwrap_or_default();
    let mut metadata = vec![
        ("upAxis", Value::Token(format!("{:?}", units.up))),
        ("metersPerUnit", Value::Double(units.meters_per_unit)),
        ("kilogramsPerUnit", Value::Double(units.kilograms_per_unit)),
        ("startTimeCode", Value::Double(code(0))),
        ("endTimeCode", Value::Double(code(scene.clock.frames - 1))),
        ("timeCodesPerSecond", Value::Double(stage.timeline.codes_per_second)),
    ];
    metadata.extend(stage.default_root.as_deref().map(|name| ("defaultPrim", Value::token(name))));
    let sublayer = match folder.map(|folder| paths::relative(folder, &stage.path)) {
        // Without a leading dot, USD would also look along its search path.
        Some(path) if !path.starts_with("../") && Path::new(&path).is_relative() => {
            format!("./{path}")
        }
        Some(path) => path,
        None => stage.path.to_string_lossy().replace('\\', "/"),
    };
    Ok(Layer { metadata, sublayer: Some(sublayer), prims: root.children })
}

/// Prims come in the order of a walk, so a child that is there already is the last.
fn over<'p, 'a>(parent: &'p mut Prim<'a>, name: &str) -> &'p mut Prim<'a> {
    if parent.children.last().is_none_or(|last| last.name != name) {
        parent.children.push_mut(Prim::new("", name)).specifier = Specifier::Over;
    }
    let last = parent.children.len() - 1;
    &mut parent.children[last]
}
