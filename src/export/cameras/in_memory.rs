//! A camera's pictures and labels as arrays, with no files.

use std::io;
use std::sync::atomic::AtomicBool;

use super::{CameraFrame, CameraSequence};
use crate::animated::{AnimatedScene, Array, Data};
use crate::diag::{Diagnostics, listed, suggestion};
use crate::export::writers::AnyWriter;
use crate::format::Format;
use crate::math::{rows, wxyz};
use crate::render::{self, InstanceAnnotation, RenderScene};

type Arrays = Vec<Array<'static>>;
/// Gives arrays whose first axis has one row, for the frame.
type Layer = fn(&CameraFrame) -> io::Result<Arrays>;

fn image(
    name: &str,
    frame: &CameraFrame,
    channels: &[usize],
    data: Data<'static>,
) -> Array<'static> {
    let [width, height] = frame.size();
    Array::new(name, &[&[1, height, width], channels].concat(), data)
}

fn floats<const N: usize>(
    name: &str,
    frame: &CameraFrame,
    pixels: Vec<[f32; N]>,
) -> Array<'static> {
    image(name, frame, &[N], Data::Floats(pixels.into_flattened()))
}

const LAYERS: [(Format, Layer); 11] = [
    (Format::Rgb, |it| {
        Ok(vec![image("rgb", it, &[3], Data::Bytes(it.picture()?.pixels.concat()))])
    }),
    (Format::Depth, |it| Ok(vec![image("depth", it, &[], Data::Floats(it.visibility.depth()))])),
    (Format::Normal, |it| Ok(vec![floats("normal", it, it.visibility.normals())])),
    (Format::Instance, |it| {
        Ok(vec![image("instance", it, &[], Data::Ids(it.visibility.instances()))])
    }),
    (Format::Semantic, |it| {
        Ok(vec![image("semantic", it, &[], Data::Ids(it.visibility.classes()))])
    }),
    (Format::Flow, |it| Ok(vec![floats("flow", it, it.flow(1)?)])),
    (Format::BackwardFlow, |it| Ok(vec![floats("backward_flow", it, it.flow(-1)?)])),
    (Format::ObjectCoordinates, |it| {
        Ok(vec![floats("object_coordinates", it, it.visibility.object_coordinates()?)])
    }),
    (Format::Amodal, |it| Ok(vec![amodal(it)])),
    (Format::Boxes, |it| Ok(boxes(it))),
    (Format::Exr, |it| {
        let film = it.film()?;
        let layers = [
            ("radiance", &film.color),
            ("albedo", &film.guides[0]),
            ("shading_normal", &film.guides[1]),
        ];
        Ok(layers.map(|(name, pixels)| floats(name, it, pixels.clone())).into())
    }),
];
const OF_WHOLE_CLIP: [Format; 2] = [Format::Tracks, Format::Forces];

/// For each instance in the order of their ids, its annotation if it has one.
fn by_instance<'a>(frame: &'a CameraFrame) -> Vec<Option<&'a InstanceAnnotation>> {
    let mut all = vec![None; frame.visibility.frame.scene.summary.instances.len()];
    frame.annotations().iter().for_each(|annotation| all[annotation.instance] = Some(annotation));
    all
}

fn amodal(frame: &CameraFrame) -> Array<'static> {
    let ([width, height], annotations) = (frame.size(), by_instance(frame));
    let mask = |annotation: &Option<&InstanceAnnotation>| match annotation {
        Some(annotation) => frame.visibility.amodal_mask(annotation.instance).to_image(),
        None => vec![false; width * height],
    };
    Array::new(
        "amodal",
        &[1, annotations.len(), height, width],
        Data::Flags(annotations.iter().flat_map(mask).collect()),
    )
}

fn boxes(frame: &CameraFrame) -> Arrays {
    fn column<const N: usize>(
        name: &str,
        all: &[Option<&InstanceAnnotation>],
        read: fn(&InstanceAnnotation) -> Option<[f64; N]>,
    ) -> Array<'static> {
        let values = all.iter().flat_map(|it| it.and_then(read).unwrap_or([f64::NAN; N]));
        let shape = [1, all.len(), N];
        Array::new(
            &format!("boxes/{name}"),
            &shape[..if N > 1 { 3 } else { 2 }],
            Data::Doubles(values.collect()),
        )
    }
    let all = &by_instance(frame);
    vec![
        column("box_2d", all, |it| {
            it.pixels.map(|[min, max]| [min[0], min[1], max[0], max[1]].map(|at| at as f64))
        }),
        column("visible_fraction", all, |it| Some([it.visible_share()])),
        column("center", all, |it| Some(<[f64; 3]>::from(it.pose.translation.vector))),
        column("size", all, |it| Some(<[f64; 3]>::from(it.size))),
        column("orientation", all, |it| Some(wxyz(&it.pose.rotation))),
    ]
}

/// Through the camera of this name, or else the first.
pub fn render_arrays(
    animated: &AnimatedScene,
    camera: Option<&str>,
    formats: &[Format],
    stop: &AtomicBool,
) -> Result<Arrays, Diagnostics> {
    let known = || LAYERS.iter().map(|(format, _)| *format).chain(OF_WHOLE_CLIP);
    if let Some(format) = formats.iter().find(|&&format| known().all(|other| other != format)) {
        let hint = format!("bake it, or ask for {}", listed(known().map(Format::name)));
        return Err(Diagnostics::error(format!("`{format}` is only made as files"), hint));
    }
    let cameras = render::cameras(animated);
    let Some(camera) = cameras.iter().find(|it| camera.is_none_or(|name| *name == *it.name)) else {
        let name = camera.unwrap_or_default();
        let hint = suggestion(name, cameras.iter().map(|it| &*it.name));
        return Err(Diagnostics::error(format!("no camera is named `{name}`"), hint));
    };
    let frames = &animated.summary.imaging.render.frames.among(animated.clock.frames);
    let rendered = RenderScene::new(animated)
        .and_then(|scene| arrays(CameraSequence { scene: &scene, camera, frames }, formats, stop));
    rendered.map_err(|error| Diagnostics::error(format!("cannot render: {error}"), "try again"))
}

fn arrays(clip: CameraSequence, formats: &[Format], stop: &AtomicBool) -> io::Result<Arrays> {
    let (mut all, mut frames) = (Arrays::new(), Vec::new());
    clip.each_frame(formats.contains(&Format::Exr), stop, &|_| (), |frame| {
        let layers = LAYERS.iter().filter(|(format, _)| formats.contains(format));
        let rows = layers.map(|(_, layer)| layer(frame)).collect::<io::Result<Vec<_>>>()?;
        for (at, row) in rows.into_iter().flatten().enumerate() {
            match all.get_mut(at) {
                Some(array) => array.append(row),
                None => all.push(row),
            }
        }
        frames.push(frame.index());
        Ok(())
    })?;
    for format in OF_WHOLE_CLIP.into_iter().filter(|format| formats.contains(format)) {
        let AnyWriter::Camera(writer) = AnyWriter::of(format) else { continue };
        let prefixed = |array: Array<'static>| {
            let name = format!("{format}/{}", array.name());
            array.renamed(name)
        };
        all.extend(writer.arrays(clip)?.into_iter().flatten().map(prefixed));
    }
    let poses =
        frames.iter().flat_map(|&frame| rows(clip.camera.at(frame).world_to_camera()).concat());
    all.extend([
        Array::new("world_to_camera", &[frames.len(), 4, 4], Data::Doubles(poses.collect())),
        Array::new("K", &[3, 3], Data::Doubles(rows(clip.camera.optics.intrinsics()).concat())),
        Array::new(
            "frames",
            &[frames.len()],
            Data::Indices(frames.iter().map(|&frame| frame as u32).collect()),
        ),
    ]);
    Ok(all)
}
